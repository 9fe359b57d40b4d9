//! A server that hangs a log, a permit and a pooled database connection on each client's socket, and never
//! says when they may go.
//!
//! A client's log is written to its socket only as the log is dropped. The first client never reads, so that
//! `Drop` blocks until the end. The server still answers 5,000 others with 8 permits, beside 100,000 hosts
//! that stay. Try it under `ulimit -n 256`.

use std::convert::Infallible;
use std::io::{self, BufWriter, Write};
use std::net::{self, Ipv4Addr, SocketAddr};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use assoc_runtime::{Lent, associated_property};
use bb8::{ManageConnection, Pool, PooledConnection};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;

const USERS: u32 = 100_000;
const CONNECTIONS: usize = 5000;
const REQUESTS_PER_CONNECTION: usize = 4;
const PERMITS: u32 = 8;
const CLIENTS: usize = 20;
/// A database connection breaks after this many queries, and the pool then spawns a task to make another.
const QUERIES_UNTIL_BROKEN: usize = 200;
/// This is more than a socket's buffers hold.
const DOWNLOAD_BYTES: usize = 64 << 20;

// A request is one byte.
const QUERY: u8 = b'Q';
const DOWNLOAD: u8 = b'D';
const LIST: u8 = b'L';

type Socket = Arc<net::TcpStream>;

// The values go in this order, so a client keeps its permit until its log has been written.
#[associated_property]
pub(crate) impl Client for Socket {
    #[associated_property(list)]
    fn number(&self) -> Option<usize>;
    fn log(&self) -> Option<Lent<Mutex<BufWriter<net::TcpStream>>>>;
    fn database(&self) -> Option<Lent<PooledConnection<'static, Database>>>;
    fn permit(&self) -> Option<Lent<OwnedSemaphorePermit>>;

    #[associated_property(default, mutable)]
    fn answers(&self) -> Vec<String>;
}

#[associated_property]
pub(crate) impl User for Arc<u32> {
    fn quota(&self) -> Option<u32>;
}

/// Stands in for a database server.
pub(crate) struct Database;

pub(crate) struct DatabaseConnection {
    queries: AtomicUsize,
}

impl ManageConnection for Database {
    type Connection = DatabaseConnection;
    type Error = Infallible;

    async fn connect(&self) -> Result<DatabaseConnection, Infallible> {
        Ok(DatabaseConnection { queries: AtomicUsize::new(0) })
    }

    async fn is_valid(&self, _: &mut DatabaseConnection) -> Result<(), Infallible> {
        Ok(())
    }

    fn has_broken(&self, connection: &mut DatabaseConnection) -> bool {
        connection.queries.load(Relaxed) >= QUERIES_UNTIL_BROKEN
    }
}

async fn accept(listener: TcpListener, pool: Pool<Database>, clients: usize) -> io::Result<()> {
    let permits = Arc::new(Semaphore::new(PERMITS as usize));
    let mut sessions = JoinSet::new();
    for number in 1..=clients {
        // A permit and a database connection come back only because their socket has died.
        let permit = permits.clone().acquire_owned().await.map_err(io::Error::other)?;
        let database = pool.get_owned().await.map_err(io::Error::other)?;
        let (stream, _) = listener.accept().await?;
        sessions.spawn(async move {
            let (socket, requests) = read_requests(stream).await?;
            socket.set_number(Some(number));
            socket.set_permit(Some(permit));
            socket.set_database(Some(database));
            serve(socket, requests).await
        });
    }
    sessions.join_all().await.into_iter().collect()
}

async fn read_requests(mut stream: TcpStream) -> io::Result<(Socket, Vec<u8>)> {
    let mut requests = Vec::new();
    stream.read_to_end(&mut requests).await?;
    let socket = stream.into_std()?;
    socket.set_nonblocking(false)?;
    Ok((Arc::new(socket), requests))
}

/// Gives each request a task of its own, and then fills the log.
async fn serve(socket: Socket, requests: Vec<u8>) -> io::Result<()> {
    let tasks =
        JoinSet::from_iter(requests.into_iter().map(|request| answer(socket.clone(), request)));
    tasks.join_all().await;

    // The buffer takes all of the text, so nothing is sent before the log is dropped.
    let text = socket.answers().concat();
    let mut log = BufWriter::with_capacity(text.len() + 1, socket.try_clone()?);
    log.write_all(text.as_bytes())?;
    socket.set_log(Some(Mutex::new(log)));
    Ok(())
}

async fn answer(socket: Socket, request: u8) {
    let answer = match (request, socket.database()) {
        (QUERY, Some(database)) => format!("row {}\n", database.queries.fetch_add(1, Relaxed)),
        (DOWNLOAD, _) => "x".repeat(DOWNLOAD_BYTES),
        (LIST, _) => open_sockets(),
        _ => "unknown request\n".to_owned(),
    };
    // Other tasks may be doing the same on this socket. `answers_mut` locks that one value.
    socket.answers_mut().push(answer);
}

/// The property is the only registry, and no socket has to leave it.
fn open_sockets() -> String {
    Socket::list_number().into_iter().map(|(_, number)| format!("  #{number}\n")).collect()
}

async fn send(server: SocketAddr, requests: &[u8]) -> io::Result<TcpStream> {
    let mut stream = TcpStream::connect(server).await?;
    stream.write_all(requests).await?;
    stream.shutdown().await?;
    Ok(stream)
}

async fn ask(server: SocketAddr, requests: &[u8]) -> io::Result<String> {
    let mut log = String::new();
    send(server, requests).await?.read_to_string(&mut log).await?;
    Ok(log)
}

/// Returns how many lines its logs had.
async fn client(server: SocketAddr) -> io::Result<usize> {
    let mut lines = 0;
    for _ in 0..CONNECTIONS / CLIENTS {
        let log = ask(server, &[QUERY; REQUESTS_PER_CONNECTION]).await?;
        lines += log.lines().filter(|line| line.starts_with("row ")).count();
    }
    Ok(lines)
}

#[tokio::main(worker_threads = 2)]
async fn main() -> io::Result<()> {
    let users = Vec::from_iter((0..USERS).map(Arc::new));
    for user in &users {
        user.set_quota(Some(10));
    }

    let Ok(pool) = Pool::builder().max_size(PERMITS).min_idle(2).build(Database).await;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let address = listener.local_addr()?;
    let server = tokio::spawn(accept(listener, pool.clone(), 2 + CONNECTIONS));

    // The first byte shows that the log is being dropped. This client reads no further.
    let mut stalled = send(address, &[DOWNLOAD]).await?;
    stalled.read_u8().await?;
    let listed = ask(address, &[LIST]).await?;

    let clients = JoinSet::from_iter((0..CLIENTS).map(|_| client(address)));
    let lines = clients.join_all().await.into_iter().sum::<io::Result<usize>>()?;
    server.await??;
    let sent = CONNECTIONS * REQUESTS_PER_CONNECTION;
    println!(
        "Served {CONNECTIONS} connections with {PERMITS} permits, while one client did not read."
    );
    print!("Before those, these were open:\n{listed}");
    println!("Sent {sent} queries, and got {lines} log lines.");
    let broken = pool.state().statistics.connections_closed_broken;
    println!("The pool went on after {broken} broken connections.");

    let rest = tokio::io::copy(&mut stalled, &mut tokio::io::sink()).await?;
    println!("The slow client then got all {} bytes.", 1 + rest);
    Ok(())
}

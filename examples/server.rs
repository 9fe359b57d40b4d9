//! A server that hangs a permit, a file and a log on each connection, and never says when they may go.
//!
//! It lists its open connections on request, and then serves 5,000 with 8 permits, beside 100,000
//! hosts that stay. Try it under `ulimit -n 256`.

use std::env;
use std::fs::File;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use assoc_runtime::{Lent, associated_property};
use tokio::io::{AsyncReadExt, AsyncWriteExt, Interest};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio::sync::mpsc::{self, Sender};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;

const USERS: u32 = 100_000;
const CONNECTIONS: usize = 5000;
const REQUESTS_PER_CONNECTION: usize = 4;
const PERMITS: usize = 8;
const CLIENTS: usize = 20;
/// These connect before the one that asks for the list, and say nothing.
const IDLE: usize = 3;

// A request is one byte.
const ASK_FOR_SIZE: u8 = b'S';
const ASK_FOR_LIST: u8 = b'L';

#[associated_property]
pub(crate) impl Connection for Arc<TcpStream> {
    #[associated_property(list)]
    fn number(&self) -> Option<usize>;
    fn permit(&self) -> Option<Lent<OwnedSemaphorePermit>>;
    fn document(&self) -> Option<Lent<File>>;
    fn farewell(&self) -> Option<Lent<OnRuntime<Farewell>>>;

    #[associated_property(default, mutable)]
    fn requests(&self) -> usize;
    #[associated_property(default, mutable)]
    fn log(&self) -> Vec<String>;
}

#[associated_property]
pub(crate) impl User for Arc<u32> {
    fn quota(&self) -> Option<u32>;
}

/// Its `Drop` spawns a task, which panics outside a runtime.
pub(crate) struct Farewell {
    closed: Sender<()>,
}

impl Drop for Farewell {
    fn drop(&mut self) {
        let closed = self.closed.clone();
        tokio::spawn(async move { closed.send(()).await });
    }
}

/// Drops its value inside the runtime that made it. A dead host's values are dropped on the sweeper,
/// a thread that belongs to no runtime.
pub(crate) struct OnRuntime<T> {
    value: Option<T>,
    runtime: Handle,
}

impl<T> OnRuntime<T> {
    fn new(value: T) -> Self {
        Self { value: Some(value), runtime: Handle::current() }
    }
}

impl<T> Drop for OnRuntime<T> {
    fn drop(&mut self) {
        let _entered = self.runtime.enter();
        drop(self.value.take());
    }
}

/// What connections had on them when they had been served.
#[derive(Default)]
struct Tally {
    counted: usize,
    logged: usize,
}

async fn accept(listener: TcpListener, closed: Sender<()>) -> io::Result<Tally> {
    let permits = Arc::new(Semaphore::new(PERMITS));
    let document = env::current_exe()?;
    let mut sessions = JoinSet::new();
    for number in 1..=IDLE + 1 + CONNECTIONS {
        // A permit comes back only because its connection has died.
        let permit = permits.clone().acquire_owned().await.map_err(io::Error::other)?;
        let (stream, _) = listener.accept().await?;
        let connection = Arc::new(stream);
        connection.set_number(Some(number));
        connection.set_permit(Some(permit));
        connection.set_document(Some(File::open(&document)?));
        connection.set_farewell(Some(OnRuntime::new(Farewell { closed: closed.clone() })));
        sessions.spawn(serve(connection));
    }

    let mut total = Tally::default();
    for tally in sessions.join_all().await {
        let tally = tally?;
        total.counted += tally.counted;
        total.logged += tally.logged;
    }
    Ok(total)
}

/// Gives each request a task of its own, until the client has no more.
async fn serve(connection: Arc<TcpStream>) -> io::Result<Tally> {
    let mut answers = JoinSet::new();
    let mut request = [0];
    while connection.async_io(Interest::READABLE, || connection.try_read(&mut request)).await? > 0 {
        answers.spawn(answer(connection.clone(), request[0]));
    }
    for answer in answers.join_all().await {
        write_all(&connection, answer?.as_bytes()).await?;
    }
    Ok(Tally { counted: connection.requests(), logged: connection.log().len() })
}

async fn answer(connection: Arc<TcpStream>, request: u8) -> io::Result<String> {
    // Other tasks may be doing the same on this connection. Each `_mut` locks its one value.
    *connection.requests_mut() += 1;
    connection.log_mut().push(format!("asked for {}", char::from(request)));
    match request {
        ASK_FOR_SIZE => {
            let document = connection.document().ok_or(io::ErrorKind::NotFound)?;
            Ok(format!("{}\n", document.metadata()?.len()))
        }
        ASK_FOR_LIST => open_connections(),
        _ => Ok("unknown request\n".to_owned()),
    }
}

async fn write_all(connection: &TcpStream, mut rest: &[u8]) -> io::Result<()> {
    while !rest.is_empty() {
        let written =
            connection.async_io(Interest::WRITABLE, || connection.try_write(rest)).await?;
        rest = &rest[written..];
    }
    Ok(())
}

/// The property is the only registry, and no connection has to leave it.
fn open_connections() -> io::Result<String> {
    let mut lines = String::new();
    for (connection, number) in Arc::<TcpStream>::list_number() {
        lines += &format!("  #{number} from {}\n", connection.peer_addr()?);
    }
    Ok(lines)
}

async fn ask(server: SocketAddr, requests: &[u8]) -> io::Result<String> {
    let mut connection = TcpStream::connect(server).await?;
    connection.write_all(requests).await?;
    connection.shutdown().await?;
    let mut answers = String::new();
    connection.read_to_string(&mut answers).await?;
    Ok(answers)
}

async fn administrator(server: SocketAddr) -> io::Result<String> {
    let mut idle = Vec::new();
    for _ in 0..IDLE {
        idle.push(TcpStream::connect(server).await?);
    }
    ask(server, &[ASK_FOR_LIST]).await
}

/// Returns how many of its connections got all their answers.
async fn client(server: SocketAddr) -> io::Result<usize> {
    let mut served = 0;
    for _ in 0..CONNECTIONS / CLIENTS {
        let answers = ask(server, &[ASK_FOR_SIZE; REQUESTS_PER_CONNECTION]).await?;
        let sizes = answers.lines().filter(|line| line.parse::<u64>().is_ok());
        if sizes.count() == REQUESTS_PER_CONNECTION {
            served += 1;
        }
    }
    Ok(served)
}

#[tokio::main(worker_threads = 2)]
async fn main() -> io::Result<()> {
    let users = Vec::from_iter((0..USERS).map(Arc::new));
    for user in &users {
        user.set_quota(Some(10));
    }

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let address = listener.local_addr()?;
    let (closed, mut farewells) = mpsc::channel(CONNECTIONS);
    let server = tokio::spawn(accept(listener, closed));

    let listed = administrator(address).await?;
    let clients = JoinSet::from_iter((0..CLIENTS).map(|_| client(address)));
    let served = clients.join_all().await.into_iter().sum::<io::Result<usize>>()?;
    let Tally { counted, logged } = server.await??;
    let sent = 1 + CONNECTIONS * REQUESTS_PER_CONNECTION;
    println!("Served {served} connections with {PERMITS} permits.");
    print!("Before those, these were open:\n{listed}");
    println!("Sent {sent} requests, counted {counted} and logged {logged}.");

    // The channel closes when the last connection's `Farewell` has gone.
    let mut closed = 0;
    while farewells.recv().await.is_some() {
        closed += 1;
    }
    println!("Closed {closed} in tasks that their values spawned.");
    Ok(())
}

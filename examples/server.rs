//! A server that hangs a permit and a file on each connection, and never says when they may go.
//!
//! It lists its open connections on request, and then serves 5,000 with 8 permits, beside 100,000
//! hosts that stay. Try it under `ulimit -n 128`.

use std::fs::File;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;
use std::{env, iter};

use assoc_runtime::{Lent, associated_property, collect_step, stats};
use tokio::io::{AsyncReadExt, AsyncWriteExt, Interest};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::{self, Sender};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::{JoinSet, yield_now};
use tokio::time::sleep;

const USERS: u32 = 100_000;
const CONNECTIONS: usize = 5000;
const PERMITS: usize = 8;
const CLIENTS: usize = 20;
/// These connect before the one that asks for the list, and say nothing.
const IDLE: usize = 3;

const ASK_FOR_SIZE: u8 = b'S';
const ASK_FOR_LIST: u8 = b'L';

#[associated_property]
pub(crate) impl Connection for Arc<TcpStream> {
    #[associated_property(list)]
    fn number(&self) -> Option<usize>;
    fn permit(&self) -> Option<Lent<OwnedSemaphorePermit>>;
    fn document(&self) -> Option<Lent<File>>;
    fn farewell(&self) -> Option<Lent<Farewell>>;
}

/// Its `Drop` spawns a task, so it must run on the runtime. A collector's thread would not do.
pub(crate) struct Farewell(Sender<()>);

impl Drop for Farewell {
    fn drop(&mut self) {
        let closed = self.0.clone();
        tokio::spawn(async move { closed.send(()).await });
    }
}

#[associated_property]
pub(crate) impl User for Arc<u32> {
    fn quota(&self) -> Option<u32>;
}

async fn sweep() {
    loop {
        if collect_step() == 0 {
            sleep(Duration::from_millis(1)).await;
        }
        yield_now().await;
    }
}

async fn accept(listener: TcpListener, closed: Sender<()>) -> io::Result<()> {
    let (permits, document) = (Arc::new(Semaphore::new(PERMITS)), env::current_exe()?);
    let mut replies = JoinSet::new();
    for number in 1..=IDLE + 1 + CONNECTIONS {
        // No host is added while this waits, so it is `sweep` that frees the permits.
        let permit = permits.clone().acquire_owned().await.map_err(io::Error::other)?;
        let connection = Arc::new(listener.accept().await?.0);
        connection.set_number(Some(number));
        connection.set_permit(Some(permit));
        connection.set_document(Some(File::open(&document)?));
        connection.set_farewell(Some(Farewell(closed.clone())));
        replies.spawn(reply(connection));
    }
    replies.join_all().await.into_iter().collect()
}

async fn reply(connection: Arc<TcpStream>) -> io::Result<()> {
    // A `Lent` holds no lock, so it may be kept across an `.await`.
    let document = connection.document().ok_or(io::ErrorKind::NotFound)?;
    let mut request = [0];
    connection.async_io(Interest::READABLE, || connection.try_read(&mut request)).await?;
    let answer = match request {
        [ASK_FOR_SIZE] => document.metadata()?.len().to_string(),
        [ASK_FOR_LIST] => open_connections()?,
        _ => return Ok(()),
    };
    let mut rest = answer.as_bytes();
    while !rest.is_empty() {
        rest =
            &rest[connection.async_io(Interest::WRITABLE, || connection.try_write(rest)).await?..];
    }
    Ok(())
}

/// The property is the only registry, and no connection has to leave it.
fn open_connections() -> io::Result<String> {
    let line = |(connection, number): (Arc<TcpStream>, _)| {
        Ok(format!("  #{number} from {}\n", connection.peer_addr()?))
    };
    Arc::<TcpStream>::list_number().into_iter().map(line).collect()
}

async fn ask(server: SocketAddr, request: u8) -> io::Result<String> {
    let (mut connection, mut answer) = (TcpStream::connect(server).await?, String::new());
    connection.write_u8(request).await?;
    connection.read_to_string(&mut answer).await?;
    Ok(answer)
}

async fn administrator(server: SocketAddr) -> io::Result<String> {
    let mut idle = Vec::new();
    for _ in 0..IDLE {
        idle.push(TcpStream::connect(server).await?);
    }
    ask(server, ASK_FOR_LIST).await
}

async fn client(server: SocketAddr) -> io::Result<usize> {
    let mut answered = 0;
    for _ in 0..CONNECTIONS / CLIENTS {
        answered += usize::from(ask(server, ASK_FOR_SIZE).await?.parse::<u64>().is_ok());
    }
    Ok(answered)
}

#[tokio::main(worker_threads = 2)]
async fn main() -> io::Result<()> {
    let users = Vec::from_iter((0..USERS).map(Arc::new));
    users.iter().for_each(|user| user.set_quota(Some(10)));
    tokio::spawn(sweep());

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let (address, (closed, mut farewells)) = (listener.local_addr()?, mpsc::channel(CONNECTIONS));
    let server = tokio::spawn(accept(listener, closed));
    let listed = administrator(address).await?;
    let clients = JoinSet::from_iter(iter::repeat_n(address, CLIENTS).map(client));
    let answered = clients.join_all().await.into_iter().sum::<io::Result<usize>>()?;
    server.await??;
    println!("Served {answered} connections with {PERMITS} permits.");
    print!("Before those, these were open:\n{listed}");
    let mut closed = 0;
    while farewells.recv().await.is_some() {
        closed += 1;
    }
    println!("Closed {closed} in tasks that their values spawned.\n{}", stats());
    Ok(())
}

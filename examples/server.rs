//! A server that hangs a permit and a file on each connection, and never says when they may go.
//!
//! It serves 5,000 connections with 8 permits, beside 100,000 hosts that stay. Try it under
//! `ulimit -n 128`.

use std::fs::File;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;
use std::{env, iter};

use assoc_runtime::{Lent, associated_property, collect_every, stats};
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;

const USERS: u32 = 100_000;
const CONNECTIONS: usize = 5000;
const PERMITS: usize = 8;
const CLIENTS: usize = 20;

#[associated_property]
pub(crate) impl Connection for Arc<TcpStream> {
    fn permit(&self) -> Option<Lent<OwnedSemaphorePermit>>;
    fn document(&self) -> Option<Lent<File>>;
}

#[associated_property]
pub(crate) impl User for Arc<u32> {
    fn quota(&self) -> Option<u32>;
}

async fn accept(listener: TcpListener) -> io::Result<()> {
    let (permits, document) = (Arc::new(Semaphore::new(PERMITS)), env::current_exe()?);
    let mut replies = JoinSet::new();
    for _ in 0..CONNECTIONS {
        // No host is added while this waits, so it is the collector that frees the permits.
        let permit = permits.clone().acquire_owned().await.map_err(io::Error::other)?;
        let connection = Arc::new(listener.accept().await?.0);
        connection.set_permit(Some(permit));
        connection.set_document(Some(File::open(&document)?));
        replies.spawn(reply(connection));
    }
    replies.join_all().await.into_iter().collect()
}

/// Sends the size of the connection's document.
async fn reply(connection: Arc<TcpStream>) -> io::Result<()> {
    let size = connection.document().ok_or(io::ErrorKind::NotFound)?.metadata()?.len();
    connection.writable().await?;
    connection.try_write(&size.to_be_bytes()).map(drop)
}

async fn client(server: SocketAddr) -> io::Result<usize> {
    let mut answered = 0;
    for _ in 0..CONNECTIONS / CLIENTS {
        answered += usize::from(TcpStream::connect(server).await?.read_u64().await? > 0);
    }
    Ok(answered)
}

#[tokio::main(worker_threads = 2)]
async fn main() -> io::Result<()> {
    let users = Vec::from_iter((0..USERS).map(Arc::new));
    users.iter().for_each(|user| user.set_quota(Some(10)));
    let _collector = collect_every(Duration::from_millis(1));

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let clients = JoinSet::from_iter(iter::repeat_n(listener.local_addr()?, CLIENTS).map(client));
    accept(listener).await?;
    let answered = clients.join_all().await.into_iter().sum::<io::Result<usize>>()?;
    println!("Served {answered} connections with {PERMITS} permits.\n{}", stats());
    Ok(())
}

//! Keeps a tenant on SQLite's own database handles, where both Rust code and C callbacks find it.
//!
//! SQLite gives a closed database's address to the next one. So the values are removed in a callback
//! that it runs as it destroys the handle.

use std::collections::HashSet;
use std::ffi::{c_int, c_void};
use std::ptr::{self, NonNull};

use assoc_runtime::{ById, Key, associated_property, remove_all, stats};
use rusqlite::{Connection, ffi};

const DATABASES: i64 = 100;

/// Keeps this program's ids apart from those of other crates.
struct Databases;

/// The callbacks have no `Connection`, so they reach the property by its key.
static TENANT: Key<i64> = Key::new("tenant");

#[associated_property(host = ById::<Databases>::ptr(handle(self)).until_removed())]
pub(crate) impl Tenancy for Connection {
    #[associated_property(key = TENANT)]
    fn tenant(&self) -> Option<i64>;
}

fn handle(connection: &Connection) -> NonNull<ffi::sqlite3> {
    // SAFETY: nothing here closes the handle, or uses it once the connection has.
    NonNull::new(unsafe { connection.handle() }).expect("an open connection has a handle")
}

extern "C" fn on_destroy(database: *mut c_void) {
    remove_all(&ById::<Databases>::ptr(database));
}

/// The SQL function `tenant()`.
unsafe extern "C" fn tenant(
    call: *mut ffi::sqlite3_context,
    _: c_int,
    _: *mut *mut ffi::sqlite3_value,
) {
    // SAFETY: SQLite passes the context of a call that is under way.
    unsafe {
        match TENANT.get(&ById::<Databases>::ptr(ffi::sqlite3_context_db_handle(call))) {
            Some(tenant) => ffi::sqlite3_result_int64(call, tenant),
            None => ffi::sqlite3_result_null(call),
        }
    }
}

fn open() -> rusqlite::Result<Connection> {
    let connection = Connection::open_in_memory()?;
    let (database, utf8, no_data) =
        (handle(&connection).as_ptr(), ffi::SQLITE_UTF8, ptr::null_mut());
    // SAFETY: the handle is open, the names end in a zero, and the functions have the types asked for.
    let codes = unsafe {
        [
            ffi::sqlite3_set_clientdata(
                database,
                c"properties".as_ptr(),
                database.cast(),
                Some(on_destroy),
            ),
            ffi::sqlite3_create_function_v2(
                database,
                c"tenant".as_ptr(),
                0,
                utf8,
                no_data,
                Some(tenant),
                None,
                None,
                None,
            ),
        ]
    };
    match codes.into_iter().find(|&code| code != ffi::SQLITE_OK) {
        Some(code) => Err(rusqlite::Error::SqliteFailure(ffi::Error::new(code), None)),
        None => Ok(connection),
    }
}

fn main() -> rusqlite::Result<()> {
    let (mut addresses, mut inherited, mut seen_by_sql) = (HashSet::new(), 0, 0);
    for tenant in 0..DATABASES {
        let database = open()?;
        addresses.insert(handle(&database));
        inherited += i64::from(database.tenant().is_some());
        database.set_tenant(Some(tenant));
        let in_sql: Option<i64> = database.query_row("select tenant()", (), |row| row.get(0))?;
        seen_by_sql += i64::from(in_sql == Some(tenant));
    }
    println!(
        "Opened {DATABASES} databases, {} of them at a used address.",
        DATABASES as usize - addresses.len()
    );
    println!("{seen_by_sql} saw their tenant in SQL, and {inherited} inherited one.");
    println!("{} values are left.", stats().associations());
    Ok(())
}

// fix: new(self.0) => new(self.0).expect_guard()
use assoc_runtime::{ById, associated_property};

pub struct Socket(u32);
pub struct Sessions;

#[associated_property(host = ById::<Sessions>::new(self.0), reset = forget)]
pub impl Ext for Socket {
    #[associated_property(take, update, peek, list = u32, clear)]
    fn user(&self) -> Option<u32>;
    #[associated_property(default, mutable)]
    fn log(&self) -> Vec<u8>;
    fn name(&self) -> Option<String>;
    fn port(&self) -> Option<u16>;
    fn is_admin(&self) -> Option<bool>;
}

fn main() {}

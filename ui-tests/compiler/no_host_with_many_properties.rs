// fix: for String => for std::rc::Rc<String>
use assoc_runtime::{Lent, associated_property};

#[associated_property(reset = forget)]
pub impl Ext for String {
    #[associated_property(take, update, peek, clear)]
    fn user(&self) -> Option<u32>;
    #[associated_property(default, mutable)]
    fn log(&self) -> Vec<u8>;
    fn name(&self) -> Option<Lent<String>>;
    fn port(&self) -> Option<u16>;
    fn is_admin(&self) -> Option<bool>;
}

fn main() {}

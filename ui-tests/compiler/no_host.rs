// fix: for String => for std::sync::Arc<String>
use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for String {
    #[associated_property(take, update)]
    fn unit(&self) -> Option<u32>;
    #[associated_property(default = self.len())]
    fn other(&self) -> usize;
}

fn main() {}

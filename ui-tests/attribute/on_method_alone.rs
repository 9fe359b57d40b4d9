// fix: trait Ext => #[associated_property] trait Ext
use assoc_runtime::associated_property;

trait Ext {
    #[associated_property(default)]
    fn unit(&self) -> u32;
}

fn main() {}

// fix: &Config => &assoc_runtime::Scope
use assoc_runtime::associated_property;

pub struct Config;

#[associated_property]
pub impl Ext for String {
    fn size(&self, config: &Config) -> Option<u32>;
}

fn main() {}

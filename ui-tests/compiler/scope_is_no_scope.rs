// fix: &Config<'_> => &assoc_runtime::Scope
use assoc_runtime::associated_property;

pub struct Config<'a>(&'a str);

#[associated_property]
pub impl Ext for String {
    fn size(&self, config: &Config<'_>) -> Option<u32>;
}

fn main() {}

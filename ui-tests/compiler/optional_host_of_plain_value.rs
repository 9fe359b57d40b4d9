// fix: self.first() => self.first().map(|it| assoc_runtime::ById::<MyTag>::new(*it).if_guarded())
use assoc_runtime::associated_property;

pub struct MyTag;

#[associated_property(host = self.first())]
pub impl Ext for Vec<u8> {
    fn size(&self) -> Option<u32>;
    fn rank(&self) -> Option<u32>;
}

fn main() {}

// fix: #[associated_property] =>
use assoc_runtime::associated_property;

#[associated_property]
fn unit() {}

fn main() {
    unit();
}

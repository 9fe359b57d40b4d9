// fix: #[associated_property] =>
use assoc_runtime::associated_property;

#[associated_property]
struct Field;

fn main() {
    let _ = Field;
}

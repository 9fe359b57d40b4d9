// fix: new(7) => new(7).until_removed()
use assoc_runtime::{ById, Key};

pub struct Sessions;

static USER: Key<u32> = Key::new("user");

fn main() {
    USER.set(&ById::<Sessions>::new(7), 1);
}

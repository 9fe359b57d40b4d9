// fix: local( => new(
use assoc_runtime::ById;

pub struct Sessions;

fn main() {
    let guard = ById::<Sessions>::local(7).remove_on_drop();
    std::thread::spawn(move || drop(guard));
}

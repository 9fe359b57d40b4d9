// fix: local( => new(
use assoc_runtime::ById;

fn main() {
    let guard = ById::<()>::local(7).remove_on_drop();
    std::thread::spawn(move || drop(guard));
}

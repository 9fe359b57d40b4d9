// fix: &String::new() => &std::rc::Rc::new(String::new())
use assoc_runtime::Key;

static UNIT: Key<u32> = Key::new("unit");

fn main() {
    UNIT.set(&String::new(), 1);
}

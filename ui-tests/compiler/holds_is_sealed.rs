// fix: impl Holds<Rc<u8>> for <() as Hides>::Host {} =>
use std::rc::Rc;

use assoc_runtime::Holds;

trait Shared: Holds<u8> {}

// Behind a projection, the compiler allows an impl for a trait object.
trait Hides {
    type Host: ?Sized;
}

impl Hides for () {
    type Host = dyn Shared;
}

// This would let an `Rc` into the global table.
impl Holds<Rc<u8>> for <() as Hides>::Host {}

fn main() {}

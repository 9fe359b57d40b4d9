// fix: Lent<fn(&'static u8)> => Lent<fn(&u8)>
use assoc_runtime::Lent;

pub fn widen(lent: Lent<fn(&u8)>) -> Lent<fn(&'static u8)> {
    lent
}

fn main() {}

// fix: Arc<fn(&'static u8)> => Arc<fn(&u8)>
use std::sync::Arc;

use assoc_runtime::__private::listed;

type Narrow = Arc<fn(&u8)>;
type Wide = Arc<fn(&'static u8)>;

pub fn widen(narrow: &Narrow, wide: &Wide) {
    let mut host = listed::<(), Wide, Wide>(wide);
    drop(host);
    host = listed::<(), Narrow, Narrow>(narrow);
    drop(host);
}

fn main() {}

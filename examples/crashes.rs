//! The two well-known crashes of Objective-C's associated objects, in a listener registry. Both are
//! harmless here.

use std::sync::Arc;
use std::thread;

use assoc_runtime::{Lent, associated_property};

/// Stands for a type from another crate.
struct Button;

/// Hears clicks.
struct Listener(&'static str);

#[associated_property]
pub(crate) impl Registry for Arc<Button> {
    /// Usually owns the button, so the button must not own it.
    #[associated_property(policy = "assign")]
    fn delegate(&self) -> Option<Arc<Listener>>;

    #[associated_property(policy = "retain_nonatomic", default)]
    fn listeners(&self) -> Lent<Vec<Listener>>;
}

/// In Objective-C, `assign` keeps a raw pointer, and this reads freed memory.
fn read_an_assigned_value_after_its_death() {
    let (button, window) = (Arc::new(Button), Arc::new(Listener("window")));
    button.set_delegate(Some(window.clone()));
    println!("delegate: {:?}", button.delegate().map(|delegate| delegate.0));
    drop(window);
    println!("delegate after its death: {:?}", button.delegate().map(|delegate| delegate.0));
    assert!(button.delegate().is_none());
}

/// In Objective-C, a nonatomic getter does not retain, and the other thread frees the array.
fn use_a_nonatomic_value_while_it_is_replaced() {
    let button = Arc::new(Button);
    button.set_listeners(vec![Listener("logger"), Listener("sound")]);
    let mut notified = Vec::new();
    for listener in button.listeners().iter() {
        thread::scope(|scope| {
            scope.spawn(|| button.set_listeners(Vec::new()));
        });
        notified.push(listener.0);
    }
    println!("notified while another thread cleared the list: {notified:?}");
    assert!(notified == ["logger", "sound"] && button.listeners().is_empty());
}

fn main() {
    read_an_assigned_value_after_its_death();
    use_a_nonatomic_value_while_it_is_replaced();
}

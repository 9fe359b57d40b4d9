//! Properties on Arrow's `Arc<Field>` under each policy, and when their values are released.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;

use arrow_schema::{DataType, Field, Schema};
use assoc_runtime::{Lent, associated_property, describe};

/// A value that says when it is cloned and released.
pub struct Loud(String);

/// Its receiver is disconnected when it is released.
pub struct Subscription {
    _name: Loud,
    _updates: Sender<f64>,
}

/// What this program keeps on a field.
#[associated_property(policy = "retain_nonatomic")]
pub impl FieldExt for Arc<Field> {
    /// Starts empty, and is changed in place through `warnings_mut`.
    #[associated_property(default, mutable)]
    fn warnings(&self) -> Vec<String>;

    /// Lent to readers, so it need not be `Clone`.
    fn subscription(&self) -> Option<Lent<Subscription>>;

    /// Shared: each reader gets a strong reference.
    #[associated_property(policy = "retain")]
    fn unit(&self) -> Option<Arc<Loud>>;

    /// Copied on the way in, and again for each reader.
    #[associated_property(policy = "copy")]
    fn label(&self) -> Option<String>;

    /// Copied on the way in, then lent.
    #[associated_property(policy = "copy_nonatomic")]
    fn note(&self) -> Option<Lent<Loud>>;

    /// Does not keep the other field alive.
    #[associated_property(policy = "assign")]
    fn derived_from(&self) -> Option<Arc<Field>>;

    /// A method with a body passes through.
    fn title(&self) -> String {
        self.label().unwrap_or_else(|| self.name().clone())
    }
}

fn main() {
    let distance = Arc::new(Field::new("distance", DataType::Float64, false));
    let speed = Arc::new(Field::new("speed", DataType::Float64, true));

    println!("Setting properties");
    speed.warnings_mut().push("has gaps".to_owned());
    speed.set_unit(Some(Arc::new(Loud("km/h".to_owned()))));
    speed.set_label(Some("Ground speed"));
    let note = Loud("from GPS".to_owned());
    speed.set_note(Some(&note));
    speed.set_derived_from(Some(distance.clone()));
    println!("{}", describe(&speed));

    println!("\nReading them through the schema, on another thread");
    let schema = Schema::new([speed]);
    thread::scope(|scope| {
        scope.spawn(|| {
            let field = &schema.fields()[0];
            println!("  {} in {}", field.title(), field.unit().unwrap().0);
            field.warnings_mut().push("has outliers".to_owned());
        });
    });
    let speed = &schema.fields()[0];
    println!("  warnings: {:?}", speed.warnings());

    println!("\nReplacing or unsetting a value releases the old one");
    speed.set_unit(Some(Arc::new(Loud("m/s".to_owned()))));
    speed.set_unit(None);

    println!("\nA lent value waits for its reader");
    let lent = speed.note().unwrap();
    speed.set_note(None);
    println!("  still readable: {}", lent.0);
    drop(lent);

    println!("\nAn assigned link ends with its target");
    println!("  before: {:?}", speed.derived_from().map(|field| field.title()));
    drop(distance);
    println!("  after: {:?}", speed.derived_from().map(|field| field.title()));
    assert!(speed.derived_from().is_none());

    println!("\nA dead host's values go by themselves");
    let (sender, updates) = mpsc::channel();
    speed
        .set_subscription(Some(Subscription { _name: Loud("chart".to_owned()), _updates: sender }));
    drop(schema);
    // Sleeps until the sender has been dropped.
    assert!(updates.recv().is_err());
    println!("  the subscription has ended");

    println!("\nThe note that was copied was ours all along");
}

impl Clone for Loud {
    fn clone(&self) -> Self {
        println!("  cloned {:?}", self.0);
        Self(format!("{} (copy)", self.0))
    }
}

impl Drop for Loud {
    fn drop(&mut self) {
        println!("  released {:?}", self.0);
    }
}

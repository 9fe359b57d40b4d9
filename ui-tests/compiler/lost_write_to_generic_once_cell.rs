// fix: -> OnceCell<T> => -> assoc_runtime::Lent<OnceCell<T>>
use assoc_runtime::associated_property;
use tokio::sync::OnceCell;

#[associated_property]
pub trait Ext<T> {
    #[associated_property(default, readonly)]
    fn token(&self) -> OnceCell<T>;
}

fn main() {}

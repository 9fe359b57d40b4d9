use std::sync::Arc;

use assoc_runtime::associated_property;

macro_rules! provided {
    () => {
        fn from_macro(&self) -> u8 {
            self.size() + 1
        }
    };
}

#[associated_property]
pub(self) impl Ext for Arc<u8> {
    #![allow(clippy::wrong_self_convention)]

    const LIMIT: u8 = 9;
    type Text = str;
    type Pair<'a>
        = (&'a u8, u8)
    where
        Self: 'a;

    #[associated_property(default = Self::LIMIT)]
    fn size(&self) -> u8;

    fn text(&self) -> &Self::Text {
        "text"
    }

    fn pair(&self) -> Self::Pair<'_> {
        (self, self.size())
    }

    async fn sum<T: Into<u8>>(&self, (first, [second]): (T, [T; 1]), mut total: u8) -> u8 {
        total += first.into() + second.into();
        total + self.size()
    }

    #[inline]
    fn into_next(mut self) -> Self {
        self = Arc::new(*self + 1);
        self
    }

    provided!();
}

#[tokio::test]
async fn other_items_pass_through() {
    let host = Arc::new(1).into_next();
    assert_eq!((host.text(), host.pair(), host.from_macro()), ("text", (&2, 9), 10));
    assert_eq!(host.sum((1, [2]), 3).await, 15);
}

#[tokio::test]
async fn async_trait_keeps_its_methods_on_dyn() {
    #[associated_property]
    #[async_trait::async_trait]
    pub(self) impl Remote for Arc<u8> {
        fn cached(&self) -> Option<u8>;

        async fn fetch(&self) -> u8 {
            self.cached().unwrap_or(**self)
        }
    }

    let host: &dyn Remote = &Arc::new(1);
    assert_eq!(host.fetch().await, 1);
}

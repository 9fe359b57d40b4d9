//! The order of long lists, and listings during which probes use the list.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use assoc_runtime::{ById, associated_property};

use crate::support::{Entries, Random, alone, scaled};

#[test]
fn a_list_keeps_its_order_as_it_grows_and_thins_out() {
    #[associated_property]
    pub(self) impl Ext for Arc<u64> {
        #[associated_property(list)]
        fn step(&self) -> Option<u64>;
    }

    alone(|| {
        let hosts = Vec::from_iter((0..scaled(3000) as u64).map(Arc::new));
        let (mut random, mut model) = (Random(1), Entries::default());
        for (round, percent_set) in [90, 50, 2, 100, 10, 0].into_iter().enumerate() {
            for _ in 0..3 * hosts.len() {
                let host = &hosts[random.below(hosts.len())];
                let step = (random.below(100) < percent_set).then_some(round as u64);
                host.set_step(step);
                match step {
                    Some(step) => model.put(**host, step),
                    None => _ = model.remove(**host),
                }
            }
            let listed = Arc::list_step().into_iter().map(|(host, step)| (*host, step));
            assert_eq!(Vec::from_iter(listed), model.0);
        }
    });
}

#[test]
fn a_host_that_is_set_anew_during_a_listing_is_not_listed_again() {
    struct Job(u64, Rc<Cell<bool>>);

    #[associated_property(host = ById::<Job>::local(self.0).watch(|| self.probe()))]
    pub(self) impl Ext for Job {
        #[associated_property(list = u64)]
        fn mark(&self) -> Option<()>;
    }

    impl Job {
        /// While armed, it moves the first job to the end of the list, and adds another.
        fn probe(&self) -> impl Fn() -> bool + use<> {
            let (number, is_armed) = (self.0, self.1.clone());
            move || {
                if number > 0 && is_armed.get() {
                    let [first, new] = [0, number + 1000].map(|it| Job(it, Rc::default()));
                    first.set_mark(None);
                    [first, new].iter().for_each(|job| job.set_mark(Some(())));
                }
                true
            }
        }
    }

    alone(|| {
        let is_armed = Rc::new(Cell::new(false));
        (0..300).for_each(|number| Job(number, is_armed.clone()).set_mark(Some(())));
        is_armed.set(true);
        let listed = Job::list_mark().into_iter().map(|(number, ())| number);
        assert_eq!(Vec::from_iter(listed), Vec::from_iter(0..300));
    });
}

#[test]
fn probes_that_list_do_not_run_each_other() {
    struct Job(u64, Rc<Cell<usize>>);

    #[associated_property(host = ById::<Job>::local(self.0).watch(|| self.probe()))]
    pub(self) impl Ext for Job {
        #[associated_property(list = u64)]
        fn mark(&self) -> Option<()>;
    }

    impl Job {
        fn probe(&self) -> impl Fn() -> bool + use<> {
            let runs = self.1.clone();
            move || {
                runs.set(runs.get() + 1);
                !Job::list_mark().is_empty()
            }
        }
    }

    alone(|| {
        let runs = Rc::new(Cell::new(0));
        (0..8).for_each(|number| Job(number, runs.clone()).set_mark(Some(())));
        runs.set(0);
        assert_eq!((Job::list_mark().len(), runs.get()), (8, 8));
    });
}

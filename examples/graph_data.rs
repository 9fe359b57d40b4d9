//! Keeps data on `petgraph`'s indices in a scope beside the graph, and reads it from several threads.

use std::thread;

use assoc_runtime::{SyncScope, associated_property};
use petgraph::algo::bellman_ford;
use petgraph::graph::{NodeIndex, UnGraph};

#[associated_property(id = *self)]
pub(crate) impl Route for NodeIndex {
    #[associated_property(fallback = f64::INFINITY)]
    fn distance(&self, scope: &SyncScope) -> f64;
    fn previous(&self, scope: &SyncScope) -> Option<NodeIndex>;
}

/// An index means something only in its own graph, so each graph has its own scope.
#[derive(Default)]
struct Map {
    roads: UnGraph<&'static str, f64>,
    routes: SyncScope<'static>,
}

impl Map {
    fn plan_from(&mut self, start: NodeIndex) {
        let paths = bellman_ford(&self.roads, start).expect("no road has a negative length");
        for city in self.roads.node_indices() {
            city.set_distance(paths.distances[city.index()], &mut self.routes);
            city.set_previous(paths.predecessors[city.index()], &mut self.routes);
        }
    }

    fn describe(&self, city: NodeIndex) -> String {
        let via = city.previous(&self.routes).map(|last| format!(", via {}", self.roads[last]));
        format!(
            "{}: {} km{}",
            self.roads[city],
            city.distance(&self.routes),
            via.unwrap_or_default()
        )
    }
}

fn main() {
    let mut map = Map::default();
    let cities @ [lisbon, madrid, paris] =
        ["Lisbon", "Madrid", "Paris"].map(|name| map.roads.add_node(name));
    map.roads.extend_with_edges([(lisbon, madrid, 625.0), (madrid, paris, 1270.0)]);
    map.plan_from(lisbon);

    let map = &map;
    thread::scope(|threads| {
        for reader in cities.map(|city| threads.spawn(move || map.describe(city))) {
            println!("{}", reader.join().expect("a reader does not panic"));
        }
    });
}

//! Measures whether an agent picks each of two routes as often as its owner did.

use courtyard_world::Garden;

use super::trace::order;
use crate::market::Hall;
use crate::report::{Figure, Target};

/// A rule file in which a guest can get from Hall to End through either Left or Right.
pub const TWO_WAYS: &str = r#"
    name = "TwoWays"
    roles.guest = {}
    scenes = { Hall.roles.guest = {}, Left.roles.guest = {}, Right.roles.guest = {}, End.roles.guest = {} }
    [transitions]
    a.between = ["Hall", "Left"]
    b.between = ["Hall", "Right"]
    c.between = ["Left", "End"]
    d.between = ["Right", "End"]
"#;
const ORDERS: usize = 300;

pub fn measure(seed: u64) -> Vec<Figure> {
    let mut hall = Hall::new(Garden::from_bytes(TWO_WAYS.as_bytes()).expect("the rules are sound"), seed);
    let ann = hall.join("ann", 0);
    for room in ["Left", "Left", "Right", "Left", "Left", "Right", "Left", "Left", "Right", "Left"] {
        for place in &["Hall", room, "End", "Hall"] {
            hall.one(ann, &format!("goto {place}"));
        }
    }
    let graph = hall.graph_of(ann);
    let probability = |to: &str| {
        let node = graph.nodes.iter().find(|node| node.message == "ExitScene(Hall)" && node.to == to);
        node.map_or(0.0, |node| f64::from(node.probability()))
    };
    let expected = probability("a") / (probability("a") + probability("b"));
    let went_left = (0..ORDERS).map(|_| {
        order(&mut hall, ann, "EnterScene(End)");
        let went_left = hall.people[ann].accepted().any(|message| message == "EnterScene(Left)");
        order(&mut hall, ann, "EnterScene(Hall)");
        went_left
    });
    let taken = Figure::share("taken_by_agent", went_left, Target::None);
    // Chance alone may leave a gap of up to three standard deviations over this many orders.
    let gap = (taken.value.unwrap_or(0.0) - expected).abs();
    let chance = 3.0 * (0.7 * 0.3 / ORDERS as f64).sqrt();
    vec![
        Figure { count: 10, ..Figure::mean("probability", &[expected], Target::None) },
        taken,
        Figure { count: ORDERS, ..Figure::mean("gap", &[gap], Target::AtMost((chance * 100.0).round() / 100.0)) },
        Figure::share("graph_unchanged", [hall.graph_of(ann) == graph], Target::AtLeast(1.0)),
    ]
}

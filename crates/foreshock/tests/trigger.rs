//! Triggers over a world that only writes down what happens in it.

use std::any::Any;

use foreshock::event::{Chain, EventData, Payload};
use foreshock::rng::DeterministicRng;
use foreshock::trigger::ConditionNode::{self, All, ForAll, ForAny, Is, Not};
use foreshock::trigger::{Action, ActionNode, Condition, EventOf, Flow, Host, Selector, Trigger};

use {Act::*, Pick::*, Test::*};

type Rule = Trigger<Pick, Test, Act>;
type Node = ConditionNode<Pick, Test>;

#[derive(Default)]
struct World {
    stack: Vec<u8>,
    log: Vec<String>,
    tests_run: usize,
    stream_per_target: bool,
}

impl Host for World {
    type Unit = u8;
    type Target = u8;

    fn target_stack(&mut self) -> &mut Vec<u8> {
        &mut self.stack
    }

    fn fork_rng(&mut self, _: &EventOf<Self>, target: u8) -> Option<DeterministicRng> {
        self.stream_per_target
            .then(|| DeterministicRng::from_key(target.into()))
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Pick {
    Units(&'static [u8]),
    Where(&'static [u8], Box<Node>),
}

impl Selector<World> for Pick {
    fn select(&self, world: &mut World, event: &EventOf<World>) {
        match self {
            Units(units) => world.stack.extend(*units),
            Where(units, node) => {
                for &unit in *units {
                    if node.holds(world, &event.fork(Some(unit))) {
                        world.stack.push(unit);
                    }
                }
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Test {
    Yes,
    No,
    Even,
    LogIsEmpty,
    /// What `no_secrets` filters out.
    Secret(bool),
    /// Holds for even targets, and cannot be decided for the rest.
    EvenOrUnknown,
}

impl Condition<World> for Test {
    fn test(&self, world: &mut World, event: &EventOf<World>) -> bool {
        world.tests_run += 1;
        match *self {
            Yes => true,
            No => false,
            Even => event.target().is_some_and(|unit| unit % 2 == 0),
            LogIsEmpty => world.log.is_empty(),
            Secret(answer) => answer,
            EvenOrUnknown => self.decide(world, event) == Some(true),
        }
    }

    fn decide(&self, world: &mut World, event: &EventOf<World>) -> Option<bool> {
        match self {
            EvenOrUnknown => Even.test(world, event).then_some(true),
            _ => Some(self.test(world, event)),
        }
    }
}

fn no_secrets(condition: &dyn Any) -> bool {
    !matches!(condition.downcast_ref(), Some(Secret(_)))
}

struct Mark;

impl Payload for Mark {}

#[derive(Clone, Debug, PartialEq)]
enum Act {
    /// Logs the word, the target, and a star if the event is marked.
    Say(&'static str),
    Roll,
    AddMark,
    StopOn(u8),
    Run(Vec<Rule>),
}

impl Action<World> for Act {
    fn run(&self, world: &mut World, event: &mut EventOf<World>) -> Flow {
        let target = event.target().unwrap_or(0);
        let star = if event.contains::<Mark>() { "*" } else { "" };
        match self {
            Say(word) => world.log.push(format!("{word}{target}{star}")),
            Roll => world.log.push(event.rng().next().to_string()),
            AddMark => event.add(&Mark),
            StopOn(unit) if *unit == target => return Flow::Stop,
            StopOn(_) => {}
            Run(rules) => rules.iter().for_each(|rule| _ = rule.execute(world, event)),
        }
        Flow::Continue
    }

    fn skip(&self, world: &mut World, _: &EventOf<World>) {
        if let Say(word) = self {
            world.log.push(format!("({word})"));
        }
    }
}

fn run_in(world: &mut World, rule: &Rule) -> (String, Flow) {
    let flow = rule.execute(world, &mut EventData::new(&Chain::new(1, None), 1));
    assert!(world.stack.is_empty());
    (std::mem::take(&mut world.log).join(" "), flow)
}

fn run(rule: Rule) -> String {
    run_in(&mut World::default(), &rule).0
}

fn run_filtered(rule: Rule) -> String {
    let (mut world, chain) = (World::default(), Chain::new(1, None));
    rule.execute_filtered(&mut world, &mut EventData::new(&chain, 1), &no_secrets);
    world.log.join(" ")
}

fn branches() -> Rule {
    Rule::new().then(Say("met")).otherwise(Say("not"))
}

fn holds(node: Node) -> bool {
    run(branches().when(node)) == "met0"
}

fn holds_filtered(node: Node) -> bool {
    run_filtered(branches().when(node)) == "met0"
}

fn any<const N: usize>(nodes: [Node; N]) -> Node {
    Node::Any(nodes.into())
}

#[test]
fn a_trigger_gives_back_the_parts_it_was_built_from() {
    let rule = branches().select(Units(&[1])).when(Even);
    let (selector, conditions) = (rule.selector().cloned(), rule.conditions().into());
    assert_eq!(
        Rule::from_parts(
            selector,
            conditions,
            rule.met().into(),
            rule.not_met().into()
        ),
        rule
    );
}

#[test]
fn without_a_selector_it_runs_once_on_the_event_itself() {
    let (mut world, chain) = (World::default(), Chain::new(1, None));
    let mut event = EventData::new(&chain, 1).with_target(4);
    let flow = branches().then(AddMark).execute(&mut world, &mut event);
    assert_eq!((world.log.join(" "), flow), ("met4".into(), Flow::Continue));
    assert!(event.contains::<Mark>());
}

#[test]
fn each_target_takes_its_own_branch() {
    let rule = branches().select(Units(&[2, 3, 4])).when(Yes).when(Even);
    assert_eq!(run(rule), "met2 not3 met4");
}

#[test]
fn a_target_is_tested_after_the_one_before_it_is_finished() {
    assert_eq!(
        run(branches().select(Units(&[1, 2])).when(LogIsEmpty)),
        "met1 not2"
    );
}

#[test]
fn with_no_targets_neither_branch_runs() {
    assert_eq!(run(branches().select(Units(&[]))), "");
    assert_eq!(run(branches().select(Units(&[])).when(No)), "");
}

#[test]
fn what_an_action_adds_to_a_fork_stays_on_that_fork() {
    let inner = Rule::new()
        .select(Units(&[1, 2]))
        .then(Say("a"))
        .then(AddMark)
        .then(Say("b"));
    assert_eq!(
        run(Rule::new().then(Run(vec![inner])).then(Say("c"))),
        "a1 b1* a2 b2* c0"
    );
}

#[test]
fn conditions_combine_with_all_any_and_not() {
    assert!(holds(All(vec![Is(Yes), Is(Yes)])) && !holds(All(vec![Is(Yes), Is(No)])));
    assert!(holds(any([Is(No), Is(Yes)])) && !holds(any([Is(No), Is(No)])));
    assert!(holds(Not(Is(No).into())) && !holds(Not(Is(Yes).into())));
    for holds in [holds, holds_filtered] {
        assert!(holds(All(vec![])) && !holds(any([])));
    }
}

#[test]
fn a_condition_with_a_selector_asks_about_all_or_any_target() {
    let all = |units| holds(ForAll(Units(units), Is(Even).into()));
    let any = |units| holds(ForAny(Units(units), Is(Even).into()));
    assert!(all(&[2, 4]) && !all(&[2, 3]) && all(&[]));
    assert!(any(&[1, 4]) && !any(&[1, 3]) && !any(&[]));
}

#[test]
fn testing_ends_as_soon_as_the_answer_is_known() {
    let rule = branches()
        .when(any([Is(Yes), Is(No)]))
        .when(ForAny(Units(&[2, 4]), Is(Even).into()))
        .when(All(vec![Is(No), Is(Yes)]))
        .when(Yes);
    let mut world = World::default();
    assert_eq!(run_in(&mut world, &rule).0, "not0");
    assert_eq!(world.tests_run, 3);
}

#[test]
fn an_action_with_a_selector_fans_out_alone() {
    let rule = Rule::new()
        .select(Units(&[1]))
        .then(ActionNode::for_each(Units(&[5, 6]), Say("a")));
    let rule = rule
        .then(ActionNode::for_each(Units(&[]), Say("b")))
        .then(Say("c"));
    assert_eq!(run(rule), "a5 a6 c1");
}

#[test]
fn a_stop_ends_one_targets_list_and_is_reported() {
    let rule = branches()
        .select(Units(&[1, 2]))
        .then(StopOn(1))
        .then(Say("a"));
    assert_eq!(
        run_in(&mut World::default(), &rule),
        ("met1 met2 a2".into(), Flow::Stop)
    );
}

#[test]
fn a_stop_for_any_of_an_actions_targets_ends_the_list() {
    let stop = ActionNode::for_each(Units(&[1, 2]), StopOn(1));
    let rule = branches().when(No).otherwise(stop).otherwise(Say("a"));
    assert_eq!(
        run_in(&mut World::default(), &rule),
        ("not0".into(), Flow::Stop)
    );
}

#[test]
fn nested_selections_leave_the_outer_ones_intact() {
    let nested = Box::new(ForAll(Units(&[8, 9]), Is(Yes).into()));
    let inner = Rule::new().select(Where(&[5, 6], nested)).then(Say("in"));
    let outer = Rule::new()
        .select(Units(&[1, 2]))
        .then(Run(vec![inner]))
        .then(Say("out"));
    assert_eq!(run(outer), "in5 in6 out1 in5 in6 out2");
}

#[test]
fn targets_take_turns_on_the_events_stream() {
    let fanned = run(Rule::new().select(Units(&[1, 2])).then(Roll));
    assert_eq!(fanned, run(Rule::new().then(Roll).then(Roll)));
}

#[test]
fn with_a_stream_per_target_a_missing_target_shifts_no_roll() {
    let mut world = World {
        stream_per_target: true,
        ..World::default()
    };
    let mut rolls = |units| run_in(&mut world, &Rule::new().select(Units(units)).then(Roll)).0;
    assert_eq!(rolls(&[1, 2]), format!("{} {}", rolls(&[1]), rolls(&[2])));
}

#[test]
fn a_filtered_condition_is_absent_at_every_depth() {
    assert!(!holds(Is(Secret(false))));
    for answer in [false, true] {
        let secret = || Is(Secret(answer));
        for absent in [
            secret(),
            Not(secret().into()),
            All(vec![secret(), any([secret(), secret()])]),
            ForAll(Units(&[1]), secret().into()),
            ForAny(Units(&[]), secret().into()),
        ] {
            assert!(holds_filtered(absent.clone()), "{absent:?}");
            assert!(holds_filtered(Not(absent.clone().into())), "{absent:?}");
            assert!(
                holds_filtered(All(vec![absent.clone(), Is(Yes)])),
                "{absent:?}"
            );
            assert!(!holds_filtered(any([absent.clone(), Is(No)])), "{absent:?}");
        }
    }
}

#[test]
fn the_filter_reaches_the_selector_its_forks_and_nested_triggers() {
    let rule = Rule::new()
        .select(Where(&[1], Is(Secret(false)).into()))
        .when(Secret(false))
        .then(Run(vec![branches().when(Secret(false))]));
    assert_eq!(run(rule.clone()), "");
    assert_eq!(run_filtered(rule), "met1");
}

#[test]
fn the_event_has_its_own_filter_back_afterwards() {
    let (mut world, chain) = (World::default(), Chain::new(1, None));
    let mut event = EventData::new(&chain, 1);
    let rule = branches().when(Secret(false));
    rule.execute_filtered(&mut world, &mut event, &no_secrets);
    rule.execute(&mut world, &mut event);
    event.set_condition_filter(Some(&no_secrets));
    rule.execute_filtered(&mut world, &mut event, &|_| true);
    rule.execute(&mut world, &mut event);
    assert_eq!(world.log, ["met0", "not0", "not0", "met0"]);
}

#[test]
fn an_undecided_condition_skips_both_lists_unless_another_decides() {
    let unknown = || Is(EvenOrUnknown);
    for (node, log) in [
        (unknown(), "(met) (not)"),
        (Not(Box::new(unknown())), "(met) (not)"),
        (All(vec![unknown(), Is(Yes)]), "(met) (not)"),
        (All(vec![unknown(), Is(No)]), "not0"),
        (ConditionNode::Any(vec![unknown(), Is(No)]), "(met) (not)"),
        (ConditionNode::Any(vec![unknown(), Is(Yes)]), "met0"),
        (ForAll(Units(&[1, 2]), Box::new(unknown())), "(met) (not)"),
        (ForAny(Units(&[1, 2]), Box::new(unknown())), "met0"),
    ] {
        assert_eq!(run(branches().when(node.clone())), log, "{node:?}");
    }
}

//! Dependency order, for `extends`, constants and stats.

use super::diagnostics::report::{Report, Span};

/// For each node, the nodes that it depends on and where that is written.
pub(super) type Edges = [Vec<(usize, Span)>];

/// Every node, each after those it depends on. Reports each edge that closes a cycle.
pub(super) fn order<'a>(
    edges: &Edges,
    name: impl Fn(usize) -> &'a str,
    report: &mut Report,
) -> Vec<usize> {
    #[derive(Clone, Copy)]
    enum Visit {
        Unseen,
        OnPath(usize),
        Done,
    }
    let mut visits = vec![Visit::Unseen; edges.len()];
    let mut order = Vec::with_capacity(edges.len());
    // An explicit stack, because a chain may be as long as the pack.
    let mut path = Vec::new();
    for root in 0..edges.len() {
        if let Visit::Unseen = visits[root] {
            visits[root] = Visit::OnPath(0);
            path.push((root, edges[root].iter()));
        }
        while let Some((node, remaining)) = path.last_mut() {
            let node = *node;
            let Some(&(next, span)) = remaining.next() else {
                visits[node] = Visit::Done;
                order.push(node);
                path.pop();
                continue;
            };
            match visits[next] {
                Visit::Unseen => {
                    visits[next] = Visit::OnPath(path.len());
                    path.push((next, edges[next].iter()));
                }
                Visit::OnPath(start) => {
                    let message = format!("`{}` depends on itself, which is a cycle", name(node));
                    let members = path[start..].iter().map(|&(member, _)| name(member));
                    report.error(span, message, || describe(name(node), members));
                }
                Visit::Done => {}
            }
        }
    }
    order
}

fn describe<'a>(first: &'a str, mut members: impl Iterator<Item = &'a str>) -> String {
    let mut names = vec![first];
    names.extend(members.by_ref().take(12));
    names.extend(members.next().map(|_| "..."));
    format!("break one link of {}", names.join(" -> "))
}

//! A depth-first walk that keeps its own stack, so that a long chain of dependencies can't overflow
//! the real one.

#[derive(Clone, Copy)]
enum State {
    Unseen,
    /// On the current path, at this depth.
    Open(usize),
    Done,
}

/// Every node that `roots` reach, each after those it points to, as far as cycles allow.
///
/// `on_cycle` gets each cycle met: every node in it points to the next, and the last to the first.
pub(super) fn dependencies_first(
    edges: &[Vec<usize>],
    roots: impl IntoIterator<Item = usize>,
    mut on_cycle: impl FnMut(&[usize]),
) -> Vec<usize> {
    let mut states = vec![State::Unseen; edges.len()];
    let mut unvisited_edges: Vec<_> = edges
        .iter()
        .map(|targets| targets.iter().copied())
        .collect();
    let mut roots = roots.into_iter();
    let (mut order, mut path) = (Vec::new(), Vec::<usize>::new());
    loop {
        let next = match path.last() {
            Some(&current) => unvisited_edges[current].next(),
            None => roots.next(),
        };
        match next.map(|node| (node, states[node])) {
            Some((node, State::Unseen)) => {
                states[node] = State::Open(path.len());
                path.push(node);
            }
            Some((_, State::Open(depth))) => on_cycle(&path[depth..]),
            Some((_, State::Done)) => {}
            None => {
                let Some(finished) = path.pop() else {
                    return order;
                };
                states[finished] = State::Done;
                order.push(finished);
            }
        }
    }
}

//! Hierarchical k-means clustering of segments, which are short excerpts of demonstrations. A segment is identified by
//! its index in the list of feature vectors (sketches).

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Maximum number of clusters that k-means divides a cluster into.
const BRANCHES: usize = 8;
/// Maximum number of clusters that k-means divides the tree's root into. It is more than at lower levels, since the
/// first choice of a search matters most and is made only once.
const TOP_BRANCHES: usize = 16;
const K_MEANS_ITERATIONS: usize = 4;

/// The feature vector of each segment, from [`super::Action::sketch`].
type Sketches = [Vec<f32>];

/// A node of the cluster tree: a set of similar segments (excerpts of demonstrations).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Cluster {
    /// The index of the segment that represents the cluster in a search, which is the member nearest to its centre.
    pub prototype: usize,
    /// The subclusters. There are none if the cluster is a single segment.
    pub children: Vec<Arc<Self>>,
    centre: Vec<f32>,
    size: usize,
    /// The cluster's size when it was last divided. At twice that size it is rebuilt, which keeps the tree shallow.
    divided_at: usize,
}

impl Cluster {
    /// Adds the segments with these indices to the cluster tree whose root this is. The tree may be empty.
    pub fn grow(&mut self, new: Vec<usize>, sketches: &Sketches) {
        self.add(new, TOP_BRANCHES, sketches);
    }

    fn add(&mut self, mut new: Vec<usize>, branches: usize, sketches: &Sketches) {
        let size = self.size + new.len();
        if new.is_empty() {
            return;
        } else if size >= 2 * self.divided_at || size <= branches {
            self.list_members(&mut new);
            *self = Self::build(new, branches, sketches);
            return;
        }
        let share = new.len() as f32 / size as f32;
        for (old, new) in self.centre.iter_mut().zip(mean(&new, sketches)) {
            *old += (new - *old) * share;
        }
        self.prototype = nearest_member(new.iter().chain([&self.prototype]), &self.centre, sketches);
        self.size = size;
        let centres = Vec::from_iter(self.children.iter().map(|child| child.centre.clone()));
        for (child, group) in self.children.iter_mut().zip(assign(&new, &centres, sketches)) {
            Arc::make_mut(child).add(group, BRANCHES, sketches);
        }
    }

    fn build(members: Vec<usize>, branches: usize, sketches: &Sketches) -> Self {
        let centre = mean(&members, sketches);
        let size = members.len();
        let groups = match size {
            1 => Vec::new(),
            _ if size <= branches => members.iter().map(|member| vec![*member]).collect(),
            _ => divide(&members, branches, sketches),
        };
        Self {
            prototype: nearest_member(members.iter(), &centre, sketches),
            children: groups.into_iter().map(|group| Arc::new(Self::build(group, BRANCHES, sketches))).collect(),
            centre,
            size,
            divided_at: size,
        }
    }

    fn list_members(&self, members: &mut Vec<usize>) {
        if self.size == 1 {
            members.push(self.prototype);
        }
        for child in &self.children {
            child.list_members(members);
        }
    }
}

/// Divides segments into groups by k-means. It is seeded with the farthest points, so that a rare manoeuvre gets a
/// cluster of its own.
fn divide(members: &[usize], branches: usize, sketches: &Sketches) -> Vec<Vec<usize>> {
    let mut centres = vec![mean(members, sketches)];
    let mut gaps = vec![f32::INFINITY; members.len()];
    while centres.len() < branches {
        let last = &centres[centres.len() - 1];
        for (gap, member) in gaps.iter_mut().zip(members) {
            *gap = gap.min(squared_distance(last, &sketches[*member]));
        }
        let farthest = (0..gaps.len()).max_by(|a, b| gaps[*a].total_cmp(&gaps[*b])).unwrap_or(0);
        centres.push(sketches[members[farthest]].clone());
    }
    let mut groups = Vec::new();
    for _ in 0..K_MEANS_ITERATIONS {
        groups = assign(members, &centres, sketches);
        groups.retain(|group| !group.is_empty());
        centres = groups.iter().map(|group| mean(group, sketches)).collect();
    }
    // A group that is nearly the whole would make the tree deep. Its members are much alike, so any halves will do.
    let halved = groups.iter().flat_map(|group| group.chunks((members.len() * 3 / 4).max(1)));
    halved.map(Vec::from).collect()
}

/// Groups segments by their nearest centre.
fn assign(members: &[usize], centres: &[Vec<f32>], sketches: &Sketches) -> Vec<Vec<usize>> {
    let mut groups = vec![Vec::new(); centres.len()];
    for &member in members {
        let gaps = centres.iter().map(|centre| squared_distance(centre, &sketches[member])).enumerate();
        groups[gaps.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)].push(member);
    }
    groups
}

fn nearest_member<'a>(members: impl Iterator<Item = &'a usize>, centre: &[f32], sketches: &Sketches) -> usize {
    let gaps = members.map(|member| (*member, squared_distance(centre, &sketches[*member])));
    gaps.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(member, _)| member)
}

fn mean(members: &[usize], sketches: &Sketches) -> Vec<f32> {
    let mut sum = vec![0.0; sketches[members[0]].len()];
    for &member in members {
        for (sum, value) in sum.iter_mut().zip(&sketches[member]) {
            *sum += value;
        }
    }
    sum.into_iter().map(|sum| sum / members.len() as f32).collect()
}

/// Returns the squared Euclidean distance between two feature vectors.
fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

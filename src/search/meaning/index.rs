//! Finds the texts nearest to a vector, in memory, at one bit a dimension.
//!
//! A search compares the question with every passage. At 48 bytes a passage
//! that is quick, and unlike a graph index it needs no building, takes any
//! filter, and answers alike whatever order the texts came in. Its order is
//! rough: callers rescore the candidates with their stored [`Embedding`]s.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::hash::Hash;

use super::embedding::Embedding;
use super::passages::MAX_PASSAGES;
use super::vector::{Signs, Vector};

/// How many texts to ask the index for, and then rescore.
pub const CANDIDATES: usize = 100;
/// How many texts the Hamming distance picks for each that is asked for.
const SHORTLIST_FACTOR: usize = 10;

/// `K` names a text, and `D` is what filters need to know of it. Keep both small.
pub struct VectorIndex<K, D> {
    /// Texts of one passage, of two, and so on. Within a group all are of one
    /// size, so the last can take the place of one that is removed.
    groups: Vec<Group<K, D>>,
    places: HashMap<K, Place>,
    background: Vector,
}

struct Group<K, D> {
    passages_each: usize,
    items: Vec<(K, D)>,
    /// The passages of `items`, in the same order.
    signs: Vec<Signs>,
}

#[derive(Clone, Copy)]
struct Place {
    group: u32,
    item: u32,
}

impl<K: Copy + Ord + Hash, D> VectorIndex<K, D> {
    /// An empty index. `background` is [`Model::background`](super::Model::background).
    ///
    /// It is taken out of every vector, or it would decide many signs alike for
    /// all texts, and those bits would tell nothing.
    pub fn new(background: Vector) -> Self {
        let group = |passages_each| Group {
            passages_each,
            items: Vec::new(),
            signs: Vec::new(),
        };
        let groups = (1..=MAX_PASSAGES).map(group).collect();
        Self {
            groups,
            places: HashMap::new(),
            background,
        }
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// Adds a text, or replaces it. One without passages is not kept.
    pub fn upsert(&mut self, key: K, data: D, embedding: &Embedding) {
        self.remove(key);
        let count = embedding.passages.len().min(MAX_PASSAGES);
        let Some(number) = count.checked_sub(1) else {
            return;
        };
        let group = &mut self.groups[number];
        let place = Place {
            group: number as u32,
            item: group.items.len() as u32,
        };
        self.places.insert(key, place);
        group.items.push((key, data));
        for passage in &embedding.passages[..count] {
            group
                .signs
                .push(Signs::of(&passage.vector.without(&self.background)));
        }
    }

    /// What filters know of a text, to change when its words have not changed.
    pub fn data_mut(&mut self, key: K) -> Option<&mut D> {
        let place = self.places.get(&key)?;
        let (_, data) = &mut self.groups[place.group as usize].items[place.item as usize];
        Some(data)
    }

    pub fn remove(&mut self, key: K) {
        let Some(place) = self.places.remove(&key) else {
            return;
        };
        let group = &mut self.groups[place.group as usize];
        let item = place.item as usize;
        group.items.swap_remove(item);
        let last = group.items.len() * group.passages_each;
        group.signs.copy_within(last.., item * group.passages_each);
        group.signs.truncate(last);
        if let Some(&(moved, _)) = group.items.get(item) {
            self.places.insert(moved, place);
        }
    }

    /// Up to `limit` texts that `allows` accepts, nearest first by their best
    /// passage. Equally near ones come in the order of their keys.
    pub fn nearest(&self, to: &Vector, limit: usize, allows: impl Fn(K, &D) -> bool) -> Vec<K> {
        let wanted = to.without(&self.background);
        let shortlisted = limit.saturating_mul(SHORTLIST_FACTOR);
        let mut keys = self.shortlist(&Signs::of(&wanted), shortlisted, allows);
        let wanted = Vector::quantize(&wanted);
        keys.sort_by_cached_key(|&key| {
            let agreements = self.signs(key).iter().map(|signs| signs.agreement(&wanted));
            (Reverse(agreements.max()), key)
        });
        keys.truncate(limit);
        keys
    }

    fn signs(&self, key: K) -> &[Signs] {
        let place = self.places[&key];
        let group = &self.groups[place.group as usize];
        let first = place.item as usize * group.passages_each;
        &group.signs[first..first + group.passages_each]
    }

    /// The `limit` allowed texts at the least Hamming distance, in no order.
    fn shortlist(&self, wanted: &Signs, limit: usize, allows: impl Fn(K, &D) -> bool) -> Vec<K> {
        let mut best = BinaryHeap::new();
        // How far the worst of `best` is, once that is full.
        let mut reach = u32::MAX;
        for group in &self.groups {
            let passages = group.signs.chunks_exact(group.passages_each);
            for (passages, (key, data)) in passages.zip(&group.items) {
                let distances = passages.iter().map(|signs| signs.distance(wanted));
                let distance = distances.fold(u32::MAX, u32::min);
                if distance > reach || !allows(*key, data) {
                    continue;
                }
                best.push((distance, *key));
                if best.len() > limit {
                    best.pop();
                    reach = best.peek().map_or(0, |&(distance, _)| distance);
                }
            }
        }
        best.into_iter().map(|(_, key)| key).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn random_vector(random: &mut StdRng) -> Vector {
        Vector(std::array::from_fn(|_| random.random()))
    }

    fn new_index<D>() -> VectorIndex<i64, D> {
        VectorIndex::new(Vector([0; _]))
    }

    /// The least, over the passages, of a sum over the dimensions.
    fn least(text: &Embedding, to: &Vector, term: fn(i8, i8) -> i32) -> Option<i32> {
        let sums = text.passages.iter().map(|passage| {
            let pairs = passage.vector.0.iter().zip(&to.0);
            pairs
                .map(|(&ours, &theirs)| term(ours, theirs))
                .sum::<i32>()
        });
        sums.min()
    }

    /// What `nearest` must answer, found by sorting everything.
    fn sorted(texts: &BTreeMap<i64, (bool, Embedding)>, to: &Vector, limit: usize) -> Vec<i64> {
        let distance = |ours: i8, theirs: i8| i32::from((ours > 0) != (theirs > 0));
        let disagreement = |ours: i8, theirs: i8| -i32::from(ours > 0) * i32::from(theirs);
        let mut keys: Vec<_> = texts.keys().copied().collect();
        keys.retain(|key| texts[key].0 && !texts[key].1.passages.is_empty());
        keys.sort_by_cached_key(|key| (least(&texts[key].1, to, distance), *key));
        keys.truncate(limit * SHORTLIST_FACTOR);
        keys.sort_by_cached_key(|key| (least(&texts[key].1, to, disagreement), *key));
        keys.truncate(limit);
        keys
    }

    #[test]
    fn after_any_changes_it_answers_as_sorting_everything_does() {
        let mut random = StdRng::seed_from_u64(1);
        let mut index = new_index::<bool>();
        let mut texts = BTreeMap::<i64, (bool, Embedding)>::new();
        for _ in 0..500 {
            let key = random.random_range(0..50);
            let visible = random.random_bool(0.7);
            match random.random_range(0..5) {
                0 => {
                    index.remove(key);
                    texts.remove(&key);
                }
                1 => {
                    index
                        .data_mut(key)
                        .into_iter()
                        .for_each(|data| *data = visible);
                    texts.entry(key).and_modify(|(data, _)| *data = visible);
                }
                _ => {
                    let passages = 0..random.random_range(0..4);
                    let embedding = passages.map(|_| random_vector(&mut random)).collect();
                    index.upsert(key, visible, &embedding);
                    texts.insert(key, (visible, embedding));
                }
            }

            let question = Vector::quantize(&random_vector(&mut random).0.map(f32::from));
            let limit = [0, 1, 2, 50][random.random_range(0..4)];
            let expected = sorted(&texts, &question, limit);
            assert_eq!(
                index.nearest(&question, limit, |_, &visible| visible),
                expected
            );
        }
    }

    #[test]
    fn texts_are_told_apart_though_the_background_decides_all_their_signs() {
        let mut random = StdRng::seed_from_u64(3);
        let mut index = VectorIndex::new(Vector([100; _]));
        let mut positive = || Vector(std::array::from_fn(|_| random.random_range(50..100)));
        let vectors: Vec<_> = (0..30).map(|_| positive()).collect();
        for (key, vector) in vectors.iter().enumerate() {
            index.upsert(key, (), &Embedding::from_iter([vector.clone()]));
        }
        assert_eq!(index.nearest(&vectors[23], 1, |_, ()| true), [23]);
    }

    #[test]
    fn the_longest_text_is_found_by_its_last_passage() {
        let mut random = StdRng::seed_from_u64(2);
        let mut index = new_index();
        let mut question = None;
        for key in 0..20 {
            let vectors: Vec<_> = (0..MAX_PASSAGES)
                .map(|_| random_vector(&mut random))
                .collect();
            if key == 13 {
                question = vectors.last().cloned();
            }
            index.upsert(key, (), &vectors.into_iter().collect());
        }
        assert_eq!(index.len(), 20);
        assert_eq!(index.nearest(&question.unwrap(), 1, |_, ()| true), [13]);
    }
}

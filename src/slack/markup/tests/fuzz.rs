//! A mutation fuzzer that breeds the costliest texts, and fails on a panic or on a cost that grows
//! too fast.
//!
//! `FUZZ_ROUNDS` and `FUZZ_SEED` give a longer run, or another.

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::{
    cost::{Cost, spell},
    properties::FRAGMENTS,
};

const SMALL_BYTES: usize = 2_000;
const LARGE_BYTES: usize = 32_000;
const NOTE_BYTES: usize = 256_000;
/// How much dearer a byte may be at the next size. A quadratic cost makes it 8 times at least.
const MAX_GROWTH: f64 = 3.0;
/// Below this share of its limit, a cost is noise.
const NOTABLE_SHARE: f64 = 0.05;
const MAX_PARTS: usize = 6;
const ROUNDS_IN_AN_ERA: u64 = 100;

/// Pieces of text and their shares, as [`spell`] takes them. The same recipe gives a text of any
/// size.
type Recipe = Vec<(String, usize)>;

const ANCESTORS: &[&[(&str, usize)]] = &[
    &[("|a", 1), ("\n", 0), ("|-", 1), ("\n", 0), ("|b\n", 2)],
    &[
        ("[", 0),
        ("*a* ", 9),
        ("](https://a.io/", 0),
        ("x", 1),
        (")", 0),
    ],
    &[("[r] ", 3), ("\n\n[r]: x '", 0), ("t", 1), ("'", 0)],
    &[(">", 1), ("a\n", 1)],
    &[("- a\n  1. b\n", 1)],
    &[("```", 0), ("l", 1), ("\n", 0), ("a\n", 1)],
    &[("![", 1), ("*a ", 1), ("](b)", 1)],
    &[("*a _b ", 1), ("c* d_ ", 1)],
    &[("<a ", 1), ("b='c'\n", 1)],
    &[("a", 1)],
];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn mutate(mut recipe: Recipe, rng: &mut StdRng) -> Recipe {
    for _ in 0..rng.random_range(1..4) {
        let at = rng.random_range(0..recipe.len());
        let fragment = *FRAGMENTS.choose(rng).unwrap();
        let parts = recipe.len();
        let (text, share) = &mut recipe[at];
        let place = text.floor_char_boundary(rng.random_range(0..=text.len()));
        match rng.random_range(0..7) {
            0 => *share = rng.random_range(0..4),
            1 => *text = fragment.to_owned(),
            2 if place < text.len() => drop(text.remove(place)),
            3 if parts > 1 => drop(recipe.remove(at)),
            4 if parts < MAX_PARTS => {
                recipe.insert(at, (fragment.to_owned(), rng.random_range(0..3)))
            }
            _ => text.insert_str(place, fragment),
        }
    }
    recipe
}

fn shares(recipe: &Recipe, bytes: usize) -> [f64; 4] {
    let cost = std::panic::catch_unwind(|| Cost::of(&spell(recipe, bytes)));
    let cost = cost.unwrap_or_else(|_| panic!("{recipe:?} panics at {bytes} bytes"));
    assert!(
        cost.is_within_limits(),
        "{recipe:?} at {bytes} bytes: {cost:?}"
    );
    cost.shares()
}

/// A cost may grow until it meets one of the reader's allowances, but not all the way to the size
/// of a note.
fn assert_linear(recipe: &Recipe) {
    let grows = |smaller: [f64; 4], larger: [f64; 4]| {
        smaller
            .into_iter()
            .zip(larger)
            .any(|(smaller, larger)| larger > NOTABLE_SHARE && larger > smaller * MAX_GROWTH)
    };
    let large = shares(recipe, LARGE_BYTES);
    if grows(shares(recipe, SMALL_BYTES), large) {
        let largest = shares(recipe, NOTE_BYTES);
        assert!(
            !grows(large, largest),
            "{recipe:?} grows from {large:?} to {largest:?}"
        );
    }
}

#[test]
fn no_mutation_panics_or_costs_more_than_its_size() {
    let mut rng = StdRng::seed_from_u64(setting("FUZZ_SEED", 7));
    // Each era starts again from one ancestor, or the dearest linear text would crowd out all
    // others.
    for era in 0..setting("FUZZ_ROUNDS", 300).div_ceil(ROUNDS_IN_AN_ERA) {
        let ancestor = ANCESTORS
            .choose(&mut rng)
            .unwrap()
            .iter()
            .map(|(text, share)| (text.to_string(), *share));
        // The costliest by each measure. Time is left out, so that a seed always gives the same
        // run.
        let mut champions: [(f64, Recipe); 3] = std::array::repeat((0.0, ancestor.collect()));
        for round in 0..ROUNDS_IN_AN_ERA {
            let child = mutate(champions.choose(&mut rng).unwrap().1.clone(), &mut rng);
            for (champion, share) in champions.iter_mut().zip(shares(&child, SMALL_BYTES)) {
                if share >= champion.0 {
                    *champion = (share, child.clone());
                }
            }
            // Work that allocates nothing makes no champion.
            if round % 20 == 0 {
                assert_linear(&child);
            }
        }
        println!("era {era}: {champions:?}");
        champions
            .iter()
            .for_each(|(_, recipe)| assert_linear(recipe));
    }
}

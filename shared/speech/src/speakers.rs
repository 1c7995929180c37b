//! Tells the speakers of a mono recording apart by their voices.
//!
//! Each utterance is a point, on axes scaled so that one voice's timbre varies by 1 from moment to moment. The points are
//! split in two for as long as the halves lie far apart.

use std::array;

use callmem_audio::{TIMBRES, Timbre, Variation, Voice};

use crate::align::best_path;

const AXES: usize = TIMBRES + 1;
const PITCH_WEIGHT: f32 = 3.0;
/// A voice measured over this long counts half as much as one measured over a minute.
const HALF_WEIGHT_S: f32 = 0.6;
/// How far apart the halves must lie, for a second speaker and for each further one. Most calls have just two.
const APART: [f32; 3] = [1.5, 2.5, 2.5];
/// Anything less is a cough, or a word said oddly.
const LEAST_SPEAKER_S: f32 = 2.5;
/// How much better another voice has to fit, for the speaker to change where the words run on.
const RUN_ON_COST: f32 = 1.2;
const ROUNDS: usize = 10;

type Place = [f32; AXES];

#[derive(Clone, Copy)]
struct Point {
    place: Place,
    seconds: f32,
}

/// A number for the speaker of each voice, from 1 in the order of first speaking, or `None` if all sound like one.
/// With each voice is whether its words run on from those before.
pub(crate) fn tell_apart(voices: &[(&Voice, bool)], variation: &Variation) -> Option<Vec<usize>> {
    let points = points(voices.iter().map(|(voice, _)| *voice), variation);
    let mut groups = vec![points.clone()];
    for least in APART {
        let splits = groups.iter().enumerate().filter_map(|(at, group)| Some((at, split(group)?)));
        match splits.max_by(|(_, a), (_, b)| a.0.total_cmp(&b.0)) {
            Some((at, (apart, halves))) if apart >= least => drop(groups.splice(at..=at, halves)),
            _ => break,
        }
    }

    let centres: Vec<Place> = groups.iter().map(|group| Mass::of(group).centre()).collect();
    let fit = |point: &Point| centres.iter().map(|to| -point.weight() * square(&minus(&point.place, to))).collect();
    let cost = |row: usize, from, to| if from != to && voices[row].1 { RUN_ON_COST } else { 0.0 };
    let mut in_order = Vec::new();
    let number = |group| {
        if !in_order.contains(&group) {
            in_order.push(group);
        }
        in_order.iter().take_while(|&&earlier| earlier != group).count() + 1
    };
    let speakers: Vec<usize> = best_path(points.iter().map(fit).collect(), cost).into_iter().map(number).collect();
    speakers.contains(&2).then_some(speakers)
}

fn points<'a>(voices: impl Iterator<Item = &'a Voice> + Clone, variation: &Variation) -> Vec<Point> {
    let pitches = voices.clone().filter_map(|voice| voice.pitch);
    let usual_pitch = pitches.clone().sum::<f32>() / pitches.count().max(1) as f32;
    let scale = cholesky(variation.covariance());
    let point = |voice: &Voice| {
        let mut place = [PITCH_WEIGHT * voice.pitch.unwrap_or(usual_pitch); AXES];
        for (at, row) in scale.iter().enumerate() {
            place[at] = (voice.timbre[at] - dot(&row[..at], &place)) / row[at];
        }
        Point { place, seconds: voice.seconds }
    };
    voices.map(point).collect()
}

/// The lower triangle that, times its transpose, gives `matrix`.
fn cholesky(matrix: [Timbre; TIMBRES]) -> [Timbre; TIMBRES] {
    let mut lower = [[0.0; TIMBRES]; TIMBRES];
    for row in 0..TIMBRES {
        for column in 0..=row {
            let rest = matrix[row][column] - dot(&lower[row][..column], &lower[column]);
            lower[row][column] = if row == column { rest.max(1e-2).sqrt() } else { rest / lower[column][column] };
        }
    }
    lower
}

/// The two halves that k-means finds from a cut across the points' longest axis, and how far apart they lie.
fn split(points: &[Point]) -> Option<(f32, [Vec<Point>; 2])> {
    let (mut middle, mut axis) = (Mass::of(points).centre(), [1.0; AXES]);
    for _ in 0..2 * ROUNDS {
        let mut longer = Mass::default();
        for point in points {
            let off = minus(&point.place, &middle);
            longer.add(&off, point.weight() * dot(&off, &axis));
        }
        axis = unit(longer.sum);
    }
    let mut halves = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        halves =
            <(Vec<Point>, _)>::into(points.iter().partition(|point| dot(&minus(&point.place, &middle), &axis) > 0.0));
        let [first, second] = halves.each_ref().map(|half| Mass::of(half).centre());
        (middle, axis) = (midpoint(&first, &second), minus(&first, &second));
    }
    halves.iter().all(|half| seconds(half) >= LEAST_SPEAKER_S).then(|| (distance_apart(&halves), halves))
}

/// Any points can be cut in two, so each is measured along an axis that was drawn without it.
fn distance_apart(halves: &[Vec<Point>; 2]) -> f32 {
    let mut total = 0.0;
    for (own, other) in [(&halves[0], &halves[1]), (&halves[1], &halves[0])].into_iter().filter(|it| it.0.len() > 1) {
        let (all, other) = (Mass::of(own), Mass::of(other).centre());
        for point in own {
            let mut rest = all;
            rest.add(&point.place, -point.weight());
            let (middle, axis) = (midpoint(&rest.centre(), &other), unit(minus(&rest.centre(), &other)));
            total += point.seconds * dot(&minus(&point.place, &middle), &axis);
        }
    }
    2.0 * total / (seconds(&halves[0]) + seconds(&halves[1]))
}

impl Point {
    fn weight(&self) -> f32 {
        self.seconds / (self.seconds + HALF_WEIGHT_S)
    }
}

#[derive(Clone, Copy, Default)]
struct Mass {
    sum: Place,
    weight: f32,
}

impl Mass {
    fn of(points: &[Point]) -> Self {
        let mut mass = Self::default();
        points.iter().for_each(|point| mass.add(&point.place, point.weight()));
        mass
    }

    fn add(&mut self, place: &Place, weight: f32) {
        self.sum.iter_mut().zip(place).for_each(|(sum, value)| *sum += weight * value);
        self.weight += weight;
    }

    fn centre(&self) -> Place {
        self.sum.map(|sum| sum / self.weight.max(f32::EPSILON))
    }
}

fn seconds(points: &[Point]) -> f32 {
    points.iter().map(|point| point.seconds).sum()
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn square(place: &Place) -> f32 {
    dot(place, place)
}

fn minus(a: &Place, b: &Place) -> Place {
    array::from_fn(|at| a[at] - b[at])
}

fn midpoint(a: &Place, b: &Place) -> Place {
    array::from_fn(|at| a[at].midpoint(b[at]))
}

fn unit(place: Place) -> Place {
    let length = square(&place).sqrt().max(f32::EPSILON);
    place.map(|value| value / length)
}

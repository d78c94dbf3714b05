//! A model's clips, sampled at any time.

use gltf_json::animation::{Interpolation, Property};
use gltf_json::validation::Checked::Valid;

use crate::affine::Trs;
use crate::error::{Result, invalid, item};
use crate::file::Model;

pub(crate) struct Animation {
    /// In seconds.
    pub duration: f32,
    channels: Vec<Channel>,
}

/// One property of one node over time.
struct Channel {
    node: usize,
    property: Property,
    interpolation: Interpolation,
    times: Vec<f32>,
    /// A vector's fourth number is 0. A cubic spline has a tangent on each side of every value.
    values: Vec<[f32; 4]>,
}

impl Animation {
    pub fn read(model: &Model, json: &gltf_json::Animation) -> Result<Self> {
        let mut channels = Vec::new();
        for channel in &json.channels {
            let sampler = item(&json.samplers, channel.sampler.value(), "animation sampler")?;
            let (Valid(property), Valid(interpolation)) =
                (channel.target.path, sampler.interpolation)
            else {
                continue;
            };
            let values = match property {
                Property::MorphTargetWeights => continue,
                Property::Rotation => model.floats::<4>(sampler.output)?,
                Property::Translation | Property::Scale => {
                    let vectors = model.floats::<3>(sampler.output)?.into_iter();
                    vectors.map(|[x, y, z]| [x, y, z, 0.0]).collect()
                }
            };
            let times = model.floats::<1>(sampler.input)?.into_flattened();
            let per_key = if interpolation == Interpolation::CubicSpline {
                3
            } else {
                1
            };
            if times.is_empty() || !times.is_sorted() || values.len() != per_key * times.len() {
                return Err(invalid("an animation's times and values do not match"));
            }
            let node = channel.target.node.value();
            item(&model.json.nodes, node, "node")?;
            channels.push(Channel {
                node,
                property,
                interpolation,
                times,
                values,
            });
        }
        let ends = channels.iter().filter_map(|it| it.times.last().copied());
        let duration = ends.fold(0.0, f32::max);
        Ok(Self { duration, channels })
    }

    pub fn channel_count(&self) -> usize {
        self.channels.len()
    }

    /// Sets the poses of the nodes that it moves.
    pub fn apply(&self, time: f32, poses: &mut [Trs]) {
        for channel in &self.channels {
            let (pose, value @ [x, y, z, _]) = (&mut poses[channel.node], channel.sample(time));
            match channel.property {
                Property::Rotation => pose.rotation = value,
                Property::Translation => pose.translation = [x, y, z],
                _ => pose.scale = [x, y, z],
            }
        }
    }
}

impl Channel {
    fn sample(&self, time: f32) -> [f32; 4] {
        let after = self.times.partition_point(|it| *it <= time);
        let (before, after) = (after.saturating_sub(1), after.min(self.times.len() - 1));
        let span = self.times[after] - self.times[before];
        let t = if span > 0.0 {
            (time - self.times[before]) / span
        } else {
            0.0
        };
        let blend = |terms: &[(usize, f32)]| {
            std::array::from_fn(|at| {
                terms
                    .iter()
                    .map(|(key, by)| self.values[*key][at] * by)
                    .sum()
            })
        };
        match self.interpolation {
            Interpolation::Step => self.values[before],
            Interpolation::CubicSpline => {
                let eased = t * t * (3.0 - 2.0 * t);
                blend(&[
                    (3 * before + 1, 1.0 - eased),
                    (3 * before + 2, span * t * (1.0 - t) * (1.0 - t)),
                    (3 * after, span * t * t * (t - 1.0)),
                    (3 * after + 1, eased),
                ])
            }
            Interpolation::Linear if self.property == Property::Rotation => {
                let (a, b) = (self.values[before], self.values[after]);
                let cos: f32 = (0..4).map(|at| a[at] * b[at]).sum();
                let angle = cos.abs().min(1.0).acos().max(1e-3);
                let share = |t: f32| (t * angle).sin() / angle.sin();
                // A quaternion and its negation are one rotation, and the nearer is the short way.
                blend(&[(before, share(1.0 - t)), (after, share(t).copysign(cos))])
            }
            Interpolation::Linear => blend(&[(before, 1.0 - t), (after, t)]),
        }
    }
}

//! Reads a model's lists of numbers, with every offset checked.

use gltf_json::accessor::{ComponentType, GenericComponentType};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Index};

use crate::error::{Error, Result, invalid, item};
use crate::file::Model;
use crate::limits::NUMBERS_MAX;

impl Model {
    /// An accessor's elements, which must have `N` finite numbers each.
    pub fn floats<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[f32; N]>> {
        let elements = self.elements::<_, N>(index, |it| it as f32)?;
        match elements.iter().flatten().all(|it| it.is_finite()) {
            true => Ok(elements),
            false => Err(invalid(format_args!(
                "accessor {index} has a number that is not finite"
            ))),
        }
    }

    pub fn integers<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[u32; N]>> {
        self.elements(index, |it| it as u32)
    }

    /// Counts work toward [`NUMBERS_MAX`].
    pub fn spend(&self, numbers: usize) -> Result<()> {
        let left = self.numbers_left.get().checked_sub(numbers);
        let too_many = || Error::TooLarge(format!("it has more than {NUMBERS_MAX} numbers"));
        self.numbers_left.set(left.ok_or_else(too_many)?);
        Ok(())
    }

    fn elements<T, const N: usize>(
        &self,
        index: Index<Accessor>,
        convert: fn(f64) -> T,
    ) -> Result<Vec<[T; N]>> {
        let accessor = item(&self.json.accessors, index.value(), "accessor")?;
        let wrong = |why: &str| invalid(format_args!("accessor {index} {why}"));
        let (Valid(GenericComponentType(component)), Valid(shape)) =
            (accessor.component_type, accessor.type_)
        else {
            return Err(wrong("has an unknown type"));
        };
        if shape.multiplicity() != N {
            return Err(wrong("has the wrong type for its use"));
        }
        let Some(view) = accessor.buffer_view.filter(|_| accessor.sparse.is_none()) else {
            let why = format!(
                "accessor {index} is sparse, which is read only for morph targets: export it dense"
            );
            return Err(Error::Unusable(why));
        };
        let view = item(&self.json.buffer_views, view.value(), "buffer view")?;
        let buffer = item(&self.buffers, view.buffer.value(), "buffer")?;
        let size = |number: Option<u64>| usize::try_from(number.unwrap_or(0)).unwrap_or(usize::MAX);
        let bytes = (buffer.get(size(view.byte_offset.map(|it| it.0))..))
            .and_then(|it| it.get(..size(Some(view.byte_length.0))))
            .and_then(|it| it.get(size(accessor.byte_offset.map(|it| it.0))..));
        let (count, width) = (size(Some(accessor.count.0)), component.size());
        let stride = view.byte_stride.map_or(0, |it| it.0).max(N * width);
        let needed = count
            .saturating_sub(1)
            .saturating_mul(stride)
            .saturating_add(N * width);
        let bytes = bytes.filter(|it| it.len() >= needed);
        let bytes = bytes.ok_or_else(|| wrong("reaches past the end of its buffer"))?;
        self.spend(count * N)?;
        let number = |bytes: &[u8]| convert(read_number(bytes, component, accessor.normalized));
        let element = |bytes: &[u8]| std::array::from_fn(|at| number(&bytes[at * width..]));
        Ok(bytes.chunks(stride).take(count).map(element).collect())
    }
}

fn read_number(bytes: &[u8], component: ComponentType, is_normalized: bool) -> f64 {
    fn first<const N: usize>(bytes: &[u8]) -> [u8; N] {
        *bytes
            .first_chunk()
            .expect("the accessor's length was checked")
    }
    let (value, most): (f64, f64) = match component {
        ComponentType::I8 => (i8::from_le_bytes(first(bytes)).into(), i8::MAX.into()),
        ComponentType::U8 => (bytes[0].into(), u8::MAX.into()),
        ComponentType::I16 => (i16::from_le_bytes(first(bytes)).into(), i16::MAX.into()),
        ComponentType::U16 => (u16::from_le_bytes(first(bytes)).into(), u16::MAX.into()),
        ComponentType::U32 => (u32::from_le_bytes(first(bytes)).into(), u32::MAX.into()),
        ComponentType::F32 => return f32::from_le_bytes(first(bytes)).into(),
    };
    if is_normalized {
        (value / most).max(-1.0)
    } else {
        value
    }
}

//! Levels as triangle meshes.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::Arc;

use foreshock::{Mesh, Vec3};

use crate::arguments::{Buffer, array, required, text};
use crate::context::{FsContext, Object, answer, guard};
use crate::motion::{FsContact, FsSweep, report};
use crate::settings::FsWall;
use crate::status::{Error, FS_INVALID_CONTENT, FS_IO, FS_NOT_FOUND, FsStatus, Result};
use crate::values::{FsHandle, FsVec3};

/// A level as a whole.
#[repr(C)]
pub struct FsLevelInfo {
    /// Identifies the vertices and triangles, in their order.
    pub hash: u64,
    /// The box around all triangles, or zeros if there are none.
    pub bounds: FsWall,
    pub reserved: [u64; 4],
}

impl Object for Arc<Mesh> {
    const NAME: &str = "a level";
}

impl FsContext {
    fn level(&self, handle: FsHandle) -> Result<Arc<Mesh>> {
        self.with(handle, |level: &mut Arc<Mesh>| Ok(level.clone()))
    }

    pub(crate) fn optional_level(&self, handle: FsHandle) -> Result<Option<Arc<Mesh>>> {
        (handle != 0).then(|| self.level(handle)).transpose()
    }
}

/// Makes a level for `FsSettings`. Each three indices are a triangle, which stops things from both
/// sides. Wind them anticlockwise as seen from the open side, in right-handed axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_level_create(
    context: Option<&FsContext>,
    vertices: *const FsVec3,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        // SAFETY: the header's rule for pointers.
        let (vertices, indices) = unsafe {
            (
                array(vertices, vertex_count, "vertices")?,
                array(indices, index_count, "indices")?,
            )
        };
        let (triangles, []) = indices.as_chunks() else {
            return Err(Error::invalid(format_args!(
                "{index_count} indices are not whole triangles"
            )));
        };
        let vertices: Vec<_> = vertices.iter().map(|it| [it.x, it.y, it.z]).collect();
        let level = Mesh::new(&vertices, triangles).map_err(Error::invalid)?;
        Ok(context.insert(Arc::new(level)))
    })
}

/// Makes a level from a glTF file, as a scenario's `level` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_level_read(
    context: Option<&FsContext>,
    path: *const c_char,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        // SAFETY: the header's rule for text.
        let path = unsafe { text(path, "path") }?;
        let level = foreshock_gltf::read_level(path).map_err(|error| {
            let status = match error {
                foreshock_gltf::Error::Io { .. } => FS_IO,
                _ => FS_INVALID_CONTENT,
            };
            Error::new(status, format_args!("{path}: {error}"))
        })?;
        Ok(context.insert(Arc::new(level)))
    })
}

/// Makes a copy of a view's level, such as one that a client downloaded. `FS_NOT_FOUND` if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn fs_view_level(
    context: Option<&FsContext>,
    view: FsHandle,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        let level = context.with_view(view, |view| Ok(view.level().cloned()))?;
        let level = level.ok_or_else(|| Error::new(FS_NOT_FOUND, "the match has no level"))?;
        Ok(context.insert(Arc::new(level)))
    })
}

/// A level's hash and bounds.
#[unsafe(no_mangle)]
pub extern "C" fn fs_level_info(
    context: Option<&FsContext>,
    level: FsHandle,
    out: Option<&mut MaybeUninit<FsLevelInfo>>,
) -> FsStatus {
    answer(context, out, |context| {
        let level = context.level(level)?;
        Ok(FsLevelInfo {
            hash: level.hash(),
            bounds: level
                .bounds()
                .as_ref()
                .map(FsWall::from)
                .unwrap_or_default(),
            reserved: [0; _],
        })
    })
}

/// Lists a level's vertices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_level_vertices(
    context: Option<&FsContext>,
    level: FsHandle,
    items: *mut FsVec3,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        buffer.list(
            context
                .level(level)?
                .vertices()
                .iter()
                .map(|it| Vec3::from(*it).into()),
        )
    })
}

/// Lists a level's indices, three to a triangle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_level_indices(
    context: Option<&FsContext>,
    level: FsHandle,
    items: *mut u32,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        buffer.list(
            context
                .level(level)?
                .triangles()
                .as_flattened()
                .iter()
                .copied(),
        )
    })
}

/// Sweeps a shape through a level, as for a camera or a crosshair. `contact` is set if `met` is.
#[unsafe(no_mangle)]
pub extern "C" fn fs_level_cast(
    context: Option<&FsContext>,
    level: FsHandle,
    sweep: Option<&FsSweep>,
    contact: Option<&mut MaybeUninit<FsContact>>,
    met: Option<&mut MaybeUninit<bool>>,
) -> FsStatus {
    guard(context, |context| {
        let (contact, met) = (required(contact, "contact")?, required(met, "met")?);
        let found = required(sweep, "sweep")?.through(&*context.level(level)?)?;
        report(found, contact, met);
        Ok(())
    })
}

//! A model's buffers, and the numbers that its accessors read from them.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::container::{ReadFile, read_uri};
use super::format::{Accessor, Meshopt, Root, extension, item};
use super::{MAX_BYTES, MAX_TRIANGLES, TooLarge, compression};

pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

pub(super) struct Data<'a> {
    pub root: &'a Root,
    /// None for one that only stands in for compressed data.
    pub buffers: Vec<Option<Cow<'a, [u8]>>>,
    /// For each buffer view, its contents if it was compressed.
    decompressed: Vec<OnceCell<Vec<u8>>>,
    folder: &'a Path,
    read: ReadFile<'a>,
}

#[derive(Clone, Copy)]
struct Component {
    bytes: usize,
    read: fn(&[u8]) -> f64,
    /// What a normalised value is divided by.
    greatest: f64,
}

impl Component {
    fn of(code: u32) -> Result<Self> {
        let (bytes, read, greatest): (_, fn(&[u8]) -> f64, _) = match code {
            5120 => (1, |bytes| (bytes[0] as i8).into(), 127.0),
            5121 => (1, |bytes| bytes[0].into(), 255.0),
            5122 => (2, |bytes| i16::from_le_bytes([bytes[0], bytes[1]]).into(), 32767.0),
            5123 => (2, |bytes| u16::from_le_bytes([bytes[0], bytes[1]]).into(), 65535.0),
            5125 => (4, |bytes| u32::from_le_bytes(bytes.as_chunks().0[0]).into(), u32::MAX.into()),
            5126 => (4, |bytes| f32::from_le_bytes(bytes.as_chunks().0[0]).into(), 1.0),
            _ => bail!("{code} is not a component type"),
        };
        Ok(Self { bytes, read, greatest })
    }
}

impl Accessor {
    pub fn width(&self) -> Result<usize> {
        match &*self.kind {
            "SCALAR" => Ok(1),
            "VEC2" => Ok(2),
            "VEC3" => Ok(3),
            "VEC4" => Ok(4),
            "MAT4" => Ok(16),
            other => bail!("its type is {other:.20}, which nothing that is drawn can have"),
        }
    }

    /// Turns stored integers into the values that they stand for.
    pub fn normalize(&self, numbers: &mut [f64]) -> Result<()> {
        let greatest = Component::of(self.component_type)?.greatest;
        if self.normalized && greatest > 1.0 {
            numbers.iter_mut().for_each(|number| *number = (*number / greatest).max(-1.0));
        }
        Ok(())
    }
}

impl<'a> Data<'a> {
    pub fn new(root: &'a Root, chunk: Option<&'a [u8]>, folder: &'a Path, read: ReadFile<'a>) -> Result<Self> {
        let stated = root.buffers.iter().fold(0_u64, |total, buffer| total.saturating_add(buffer.byte_length));
        ensure!(stated <= MAX_BYTES, TooLarge::new(stated, "bytes of buffers", MAX_BYTES));
        let mut buffers = Vec::new();
        for (index, buffer) in root.buffers.iter().enumerate() {
            buffers.push(match &buffer.uri {
                Some(uri) => {
                    Some(read_uri(uri, folder, read).with_context(|| format!("cannot read buffer {index}"))?.into())
                }
                None => chunk.filter(|_| index == 0).map(Cow::from),
            });
        }
        let decompressed = root.buffer_views.iter().map(|_| OnceCell::new()).collect();
        Ok(Self { root, buffers, decompressed, folder, read })
    }

    fn bytes(&self, buffer: usize, offset: usize, length: usize) -> Result<&[u8]> {
        let contents = item(&self.buffers, buffer, "buffer")?
            .as_deref()
            .with_context(|| format!("buffer {buffer} has no data"))?;
        contents
            .get(offset..)
            .and_then(|rest| rest.get(..length))
            .with_context(|| format!("a view is outside buffer {buffer}"))
    }

    pub fn view(&self, index: usize) -> Result<&[u8]> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let name = MESHOPT.into_iter().find(|name| view.extensions.contains_key(*name));
        let Some(packed) = extension::<Meshopt>(&view.extensions, name.unwrap_or_default())? else {
            return self.bytes(view.buffer, view.byte_offset, view.byte_length);
        };
        let cell = &self.decompressed[index];
        if let Some(bytes) = cell.get() {
            return Ok(bytes);
        }
        let bytes = compression::meshopt(&packed, self.bytes(packed.buffer, packed.byte_offset, packed.byte_length)?)
            .with_context(|| format!("cannot decompress buffer view {index}"))?;
        Ok(cell.get_or_init(|| bytes))
    }

    /// The file of an image.
    pub fn image(&self, index: usize) -> Result<Vec<u8>> {
        let image = item(&self.root.images, index, "image")?;
        let file = match (&image.uri, image.buffer_view) {
            (Some(uri), _) => read_uri(uri, self.folder, self.read),
            (None, Some(view)) => self.view(view).map(Vec::from),
            (None, None) => bail!("image {index} has neither a URI nor a buffer view"),
        };
        file.with_context(|| format!("cannot read image {index}"))
    }

    /// Every component of every element, in turn.
    pub fn numbers(&self, index: usize) -> Result<Vec<f64>> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let most = 3 * MAX_TRIANGLES;
        ensure!(accessor.count as u64 <= most, TooLarge::new(accessor.count as u64, "elements in one accessor", most));
        self.read_accessor(accessor).with_context(|| format!("cannot read accessor {index}"))
    }

    pub fn elements<const WIDTH: usize>(&self, index: usize) -> Result<Vec<[f64; WIDTH]>> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        ensure!(accessor.width()? == WIDTH, "accessor {index} is not of the type that its use needs");
        Ok(self.numbers(index)?.as_chunks().0.to_vec())
    }

    fn read_accessor(&self, accessor: &Accessor) -> Result<Vec<f64>> {
        let width = accessor.width()?;
        let component = Component::of(accessor.component_type)?;
        let mut numbers = match accessor.buffer_view {
            Some(view) => self.list(view, accessor.byte_offset, component, [accessor.count, width])?,
            None => vec![0.0; accessor.count * width],
        };
        if let Some(sparse) = &accessor.sparse {
            let index_component = Component::of(sparse.indices.component_type)?;
            let indices =
                self.list(sparse.indices.buffer_view, sparse.indices.byte_offset, index_component, [sparse.count, 1])?;
            let values =
                self.list(sparse.values.buffer_view, sparse.values.byte_offset, component, [sparse.count, width])?;
            for (index, value) in indices.into_iter().zip(values.chunks(width)) {
                let element =
                    numbers.chunks_mut(width).nth(index as usize).context("a sparse index is past its end")?;
                element.copy_from_slice(value);
            }
        }
        accessor.normalize(&mut numbers)?;
        Ok(numbers)
    }

    fn list(&self, view: usize, offset: usize, component: Component, [count, width]: [usize; 2]) -> Result<Vec<f64>> {
        let bytes = self.view(view)?.get(offset..).unwrap_or_default();
        let size = width * component.bytes;
        let stride = self.root.buffer_views[view].byte_stride.unwrap_or(size);
        ensure!(stride >= size, "its elements overlap");
        let last = count.saturating_sub(1).checked_mul(stride).and_then(|start| start.checked_add(size));
        ensure!(count == 0 || last.is_some_and(|end| end <= bytes.len()), "its elements are outside their buffer");
        let elements = bytes.chunks(stride).take(count);
        Ok(elements.flat_map(|element| element[..size].chunks(component.bytes).map(component.read)).collect())
    }
}

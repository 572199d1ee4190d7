//! The interpreter's memory: separate regions with gaps between them, so that a stray access is caught.

use std::collections::BTreeMap;

use super::Fault;
use crate::{DataLayout, Storage};

/// Bytes in the module's byte order, at addresses below 2 GiB.
#[derive(Clone, Debug)]
pub struct Memory {
    layout: DataLayout,
    regions: BTreeMap<i64, Region>,
    next: i64,
}

#[derive(Clone, Debug)]
struct Region {
    bytes: Vec<u8>,
    writable: bool,
}

const GAP: i64 = 0x100;
const FIRST_ADDRESS: i64 = 0x1_0000;

impl Memory {
    pub(super) fn new(layout: DataLayout) -> Self {
        Self { layout, regions: BTreeMap::new(), next: FIRST_ADDRESS }
    }

    /// Adds a region of zeros that is aligned for any value, and gives its address.
    pub fn allocate(&mut self, size: u32) -> Result<i64, Fault> {
        self.allocate_aligned(size, 8)
    }

    pub(super) fn allocate_aligned(&mut self, size: u32, alignment: u32) -> Result<i64, Fault> {
        let address = (self.next as u64).next_multiple_of(alignment.into()) as i64;
        if address + i64::from(size) > i32::MAX.into() {
            return Err(Fault::OutOfMemory);
        }
        self.next = address + i64::from(size) + GAP;
        self.regions.insert(address, Region { bytes: vec![0; size as usize], writable: true });
        Ok(address)
    }

    pub(super) fn free(&mut self, address: i64) {
        self.regions.remove(&address);
    }

    pub(super) fn protect(&mut self, address: i64) {
        self.regions.entry(address).and_modify(|region| region.writable = false);
    }

    /// Bytes that all lie in one region.
    pub fn bytes(&self, address: i64, length: usize) -> Result<&[u8], Fault> {
        let region = self.regions.range(..=address).next_back();
        let bytes = region.and_then(|(start, region)| region.bytes.get((address - start) as usize..)?.get(..length));
        bytes.ok_or(Fault::BadAddress(address))
    }

    /// Bytes that all lie in one writable region.
    pub fn bytes_mut(&mut self, address: i64, length: usize) -> Result<&mut [u8], Fault> {
        let region = self.regions.range_mut(..=address).next_back().filter(|(_, region)| region.writable);
        let rest = region.and_then(|(start, region)| region.bytes.get_mut((address - start) as usize..));
        rest.and_then(|rest| rest.get_mut(..length)).ok_or(Fault::BadAddress(address))
    }

    /// What [`Op::Load`](crate::Op::Load) gives.
    pub fn load(&self, storage: Storage, address: i64) -> Result<i64, Fault> {
        Ok(storage.extend(self.layout.read(self.bytes(address, self.aligned_size(storage, address)?)?) as i64))
    }

    /// What [`Op::Store`](crate::Op::Store) does.
    pub fn store(&mut self, storage: Storage, address: i64, bits: i64) -> Result<(), Fault> {
        let layout = self.layout;
        layout.write(self.bytes_mut(address, self.aligned_size(storage, address)?)?, bits as u64);
        Ok(())
    }

    fn aligned_size(&self, storage: Storage, address: i64) -> Result<usize, Fault> {
        let size = storage.bytes(self.layout);
        if address % i64::from(size) == 0 { Ok(size as usize) } else { Err(Fault::Misaligned(address)) }
    }
}

//! Limits on the number of open connections, in all and from each address.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use prometheus_client::metrics::gauge::Gauge;

use crate::denial::Refusal;
use crate::lock;

/// A shared count of open connections, in all and by address.
#[derive(Clone)]
pub(super) struct ConnectionCounter {
    by_address: Arc<Mutex<HashMap<IpAddr, usize>>>,
    total: Gauge,
}

/// One connection's place in a [`ConnectionCounter`], which is given up on drop.
pub(super) struct Slot(ConnectionCounter, IpAddr);

impl ConnectionCounter {
    pub fn new(total: Gauge) -> Self {
        Self { by_address: Arc::default(), total }
    }

    /// Counts a new connection, unless there are `max_total` already, or `max_each` from its address.
    pub fn acquire(&self, address: IpAddr, max_total: usize, max_each: Option<usize>) -> Result<Slot, Refusal> {
        let mut by_address = lock(&self.by_address);
        if self.total.get() as usize >= max_total {
            return Err(Refusal::ServerFull(max_total));
        }
        let from_address = by_address.get(&address).copied().unwrap_or(0);
        if let Some(max_each) = max_each
            && from_address >= max_each
        {
            return Err(Refusal::AddressFull(max_each));
        }
        *by_address.entry(address).or_default() += 1;
        self.total.inc();
        Ok(Slot(self.clone(), address))
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let Self(counter, address) = self;
        if let Entry::Occupied(mut count) = lock(&counter.by_address).entry(*address) {
            counter.total.dec();
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }
}

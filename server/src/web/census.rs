//! Counting connections, in all and for each address.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use prometheus_client::metrics::gauge::Gauge;

use crate::lock;

#[derive(Clone)]
pub(super) struct Census {
    by_address: Arc<Mutex<HashMap<IpAddr, usize>>>,
    total: Gauge,
}

/// It counts until it is dropped.
pub(super) struct Counted(Census, IpAddr);

impl Census {
    pub fn new(total: Gauge) -> Self {
        Self { by_address: Arc::default(), total }
    }

    pub fn count(&self, address: IpAddr, most: usize, most_each: Option<usize>) -> Result<Counted, String> {
        let mut by_address = lock(&self.by_address);
        if self.total.get() as usize >= most {
            return Err(format!("the server is full: it takes {most} connections"));
        } else if let Some(most) = most_each.filter(|most| by_address.get(&address).unwrap_or(&0) >= most) {
            return Err(format!("too many connections from your address: the server takes {most} from each"));
        }
        *by_address.entry(address).or_default() += 1;
        self.total.inc();
        Ok(Counted(self.clone(), address))
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        let Self(census, address) = self;
        if let Entry::Occupied(mut count) = lock(&census.by_address).entry(*address) {
            census.total.dec();
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }
}

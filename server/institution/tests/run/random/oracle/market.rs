//! Downward bidding.

use std::collections::BTreeSet;

use super::building::institution_of;
use super::ledger::{Debt, MONEY, is_house_buyer};
use super::{Oracle, Said, Verdict};

pub struct Market {
    pub state: &'static str,
    pub bidders: BTreeSet<String>,
    fish: String,
    price: i64,
    /// The prices that the lot's reserve may be. Some fish are in several lots.
    reserves: Vec<i64>,
    quoted_at: u64,
    collisions: i64,
    has_winner: bool,
}

impl Default for Market {
    fn default() -> Self {
        Self {
            state: "idle",
            bidders: Default::default(),
            fish: Default::default(),
            price: Default::default(),
            reserves: Default::default(),
            quoted_at: Default::default(),
            collisions: Default::default(),
            has_winner: Default::default(),
        }
    }
}

fn reserves(fish: &str) -> &'static [i64] {
    match fish {
        "cod" => &[20, 25],
        "sardine" => &[10],
        "salmon" => &[35, 40],
        "hake" => &[15, 20],
        _ => &[60],
    }
}

impl Oracle<'_> {
    pub(super) fn hear_in_market(&mut self, said: &Said) -> Verdict {
        let market = &mut self.market;
        let record = said.record;
        let is_unsold = market.bidders.is_empty();
        match (record.role.as_str(), said.name, market.state) {
            ("auctioneer", "Offer", "idle") => {
                let fish = said.values[0];
                let price = said.number(1);
                let reserves = reserves(fish).iter().map(|it| price.min(*it)).collect();
                ensure!(price > 0, "the lot is free");
                *market = Market { state: "ready", fish: fish.into(), price, reserves, ..Market::default() };
            }
            ("auctioneer", "Quote", "ready" | "closed") => {
                let price = said.number(0);
                let is_right = match (market.state, record.is_scripted) {
                    ("ready", _) => price == market.price,
                    (_, true) => {
                        market.reserves.iter().any(|it| price == (market.price - self.settings["step"].max(1)).max(*it))
                    }
                    (_, false) => price >= market.reserves[0],
                };
                ensure!(
                    is_right && is_unsold && (market.state == "ready" || price < market.price),
                    "the price is wrong"
                );
                market.state = "bidding";
                market.price = price;
                market.quoted_at = self.now;
            }
            ("auctioneer", "Collision", "closed") => {
                ensure!(market.bidders.len() > 1 && !market.has_winner, "there was no collision");
                ensure!(said.number(0) as f64 == (market.price as f64 * 1.25).ceil(), "it is not a quarter higher");
                market.state = "ready";
                market.price = said.number(0);
                market.collisions += 1;
                market.bidders.clear();
            }
            ("auctioneer", "Withdrawn", "closed") => {
                ensure!(is_unsold && market.reserves.contains(&market.price), "the lot was not over");
                market.state = "idle";
            }
            ("auctioneer", "Sold", "closed") => self.sell(said)?,
            ("buyer", "Bid", "bidding") => self.bid(&record.by, said.number(0))?,
            ("buyer", "Pay", _) => {
                let debt = self.discharge(record)?;
                self.deliver(&debt)?;
            }
            ("buyer", "HouseBuyers", _) => {}
            (.., state) => return Err(format!("that role cannot say it in the state {state}")),
        }
        Ok(())
    }

    fn bid(&mut self, buyer: &str, amount: i64) -> Verdict {
        ensure!(amount >= self.market.price && !self.market.bidders.contains(buyer), "it is too low, or a second bid");
        if self.ledger.credit(buyer) >= amount {
            self.market.bidders.insert(buyer.into());
            return Ok(());
        }
        self.fine_or_expel(buyer, ["fined bid", "expelled bidder"])
    }

    pub(super) fn close_bidding(&mut self) -> Verdict {
        let market = &mut self.market;
        let seconds = self.settings["SimpleInstitution.seconds"].max(1) as u64;
        ensure!(market.state == "bidding" && self.now >= market.quoted_at + 1000 * seconds, "bidding closed early");
        let must_draw = market.collisions >= self.settings["most_collisions"];
        market.state = "closed";
        market.has_winner = market.bidders.len() == 1 || (market.bidders.len() > 1 && must_draw);
        Ok(())
    }

    fn sell(&mut self, said: &Said) -> Verdict {
        let market = &mut self.market;
        let winner = said.values[0];
        let amount = said.number(2);
        ensure!(market.has_winner && market.bidders.contains(winner), "they had not won");
        ensure!(said.values[1] == market.fish && amount == market.price, "that was not the lot");
        if market.bidders.len() > 1 {
            self.tally.note("drawn winner");
        }
        if is_house_buyer(winner) {
            self.tally.note("house buyer's win");
        }
        let discharge = format!("Pay({amount})");
        let due = Some(self.now + 30_000);
        self.debts.push(Debt {
            norm: "payment",
            debtor: winner.into(),
            discharge,
            amount,
            object: market.fish.clone(),
            due,
        });
        *market = Market::default();
        Ok(())
    }

    /// With a person as auctioneer, the winner can be gone before the sale is announced.
    pub(super) fn has_lost_a_bidder(&self) -> bool {
        let is_here = |bidder: &String| self.visitors.get(bidder).is_some_and(|it| it.place == "Trade");
        self.market.state == "closed" && self.market.bidders.iter().any(|it| !is_house_buyer(it) && !is_here(it))
    }

    fn deliver(&mut self, debt: &Debt) -> Verdict {
        self.ledger.add(&debt.debtor, MONEY, -debt.amount)?;
        self.ledger.add(&debt.debtor, &debt.object, 1)
    }

    pub(super) fn punish_late_buyer(&mut self, debt: &Debt) -> Verdict {
        if self.ledger.credit(&debt.debtor) >= debt.amount {
            self.deliver(debt)?;
        }
        self.fine_or_expel(&debt.debtor, ["fined debtor", "expelled debtor"])
    }

    fn fine_or_expel(&mut self, buyer: &str, [fined, expelled]: [&str; 2]) -> Verdict {
        let penalty = self.settings["penalty"];
        if self.ledger.credit(buyer) >= penalty {
            self.tally.note(fined);
            return self.ledger.add(buyer, MONEY, -penalty);
        } else if self.visitors.get(buyer).is_some_and(|it| institution_of(it.place) == "SimpleInstitution") {
            self.tally.note(expelled);
            self.to_expel.insert(buyer.into());
        }
        Ok(())
    }
}

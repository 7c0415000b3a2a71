//! The signs that hold for one report, each with where it came from.

use strum::VariantArray;

use crate::knowledge::Sign;
use crate::model::Basis;

#[derive(Clone, Copy)]
pub(super) struct Facts([Option<Basis>; Sign::VARIANTS.len()]);

impl Facts {
    pub(super) const NONE: Self = Self([None; Sign::VARIANTS.len()]);

    pub(super) fn has(&self, sign: Sign) -> bool {
        self.basis(sign).is_some()
    }

    pub(super) fn basis(&self, sign: Sign) -> Option<Basis> {
        self.0[sign as usize]
    }

    /// Adds `sign` if it `holds`. A sign that is there stays.
    pub(super) fn add(&mut self, sign: Sign, holds: bool) {
        if holds {
            self.add_from(sign, sign.usual_basis());
        }
    }

    pub(super) fn remove(&mut self, sign: Sign) {
        self.0[sign as usize] = None;
    }

    pub(super) fn add_from(&mut self, sign: Sign, basis: Basis) {
        self.0[sign as usize].get_or_insert(basis);
    }

    /// For a stack whose frames the log left bare: the binaries show what the log usually does.
    pub(super) fn rest_on_binaries(&mut self) {
        let from_log = self.0.iter_mut().flatten().filter(|basis| **basis == Basis::Log);
        from_log.for_each(|basis| *basis = Basis::Binary);
    }
}

impl Extend<(Sign, bool)> for Facts {
    fn extend<I: IntoIterator<Item = (Sign, bool)>>(&mut self, signs: I) {
        signs.into_iter().for_each(|(sign, holds)| self.add(sign, holds));
    }
}

//! Evidence against a base rate that stays valid however often it is read.

/// The stakes of the bets. Small ones find a slight edge, and large ones find a strong edge soon.
const STAKES: [f64; 6] = [0.1, 0.2, 0.3, 0.45, 0.6, 0.8];

/// A betting e-process (Waudby-Smith and Ramdas, 2024). With base rate b, a hit multiplies the bet
/// at stake λ by 1 + λ(1 − b)/b, and a miss by 1 − λ. If hits are no likelier than b, the chance
/// that the mean of the bets ever reaches 1/α is at most α (Ville 1939).
///
/// ```
/// let mut bets = probity_core::stats::Bets::default();
/// bets.settle(true, 0.5);
/// assert_eq!(format!("{:.3}", bets.log_mean().exp()), "1.408");
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Bets {
    logs: [f64; STAKES.len()],
}

impl Bets {
    /// `base_rate` lies strictly between 0 and 1, and was fixed before the outcome.
    pub fn settle(&mut self, hit: bool, base_rate: f64) {
        let odds = if hit { ((1.0 - base_rate) / base_rate).min(f64::MAX) } else { -1.0 };
        self.logs.iter_mut().zip(STAKES).for_each(|(log, stake)| *log += (stake * odds).ln_1p());
    }

    /// The logarithm of the e-value.
    pub fn log_mean(&self) -> f64 {
        let largest = self.logs.into_iter().fold(f64::MIN, f64::max);
        let sum: f64 = self.logs.iter().map(|log| (log - largest).exp()).sum();
        largest + (sum / STAKES.len() as f64).ln()
    }
}

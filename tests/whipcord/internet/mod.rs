//! Admission, limits, metrics and fleets.

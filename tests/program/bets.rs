//! bets

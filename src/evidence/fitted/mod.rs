//! A path from the posterior to a working distribution that is fitted to it.

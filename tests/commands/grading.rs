//! `jeton grade` on what students hand in, and `jeton new lab`.

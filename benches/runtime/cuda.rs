//! CUDA's `printf`, where `nvcc` is there to build it.

use std::io;
use std::path::Path;
use std::process::Command;

use crate::peer::Peer;

pub fn start(folder: &Path, messages: u32) -> io::Result<Peer> {
    let (source, program) = (folder.join("printf.cu"), folder.join("printf"));
    std::fs::write(&source, include_str!("printf.cu"))?;
    let built = Command::new("nvcc").args(["-O2", "-arch=native", "-o"]).arg(&program).arg(source).status();
    if !built.map_err(|error| io::Error::other(format!("no nvcc on the PATH: {error}")))?.success() {
        return Err(io::Error::other("nvcc failed"));
    }
    Peer::start(Command::new(program).arg(folder.join("cuda.txt")), messages)
}

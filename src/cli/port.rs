//! `cortado port`: writes the C side of the layer between the runtime and an RTOS.

use std::fs;
use std::path::Path;

use cortado::java::{PORT_HEADER, PORTS};
use cortado::{Error, replace_file};

/// Writes the header, and the source of the port with this name.
pub(crate) fn write(name: Option<&str>, folder: &Path) -> Result<(), Error> {
    fs::create_dir_all(folder).map_err(|cause| Error::file("write to", folder, cause))?;
    replace_file(&folder.join("cortado_port.h"), PORT_HEADER.as_bytes(), false)?;
    let Some((name, source)) = PORTS.iter().find(|port| Some(port.0) == name) else { return Ok(()) };
    replace_file(&folder.join(format!("cortado_{name}.c")), source.as_bytes(), false)
}

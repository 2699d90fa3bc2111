package table

import (
	"bytes"
	"errors"
)

// signatureBytes is how much of a file's start is needed to tell its format.
const signatureBytes = 1024

const (
	spreadsheetAdvice = "this is a spreadsheet; save the sheet as CSV, or run: soffice --headless --convert-to csv FILE"
	hdf5Advice        = `this is an HDF5 or NetCDF-4 file; convert it with: python -c "import h5py, numpy; f = h5py.File('FILE'); a = {}; ` +
		`f.visititems(lambda n, v: a.update({n.replace('/', '_'): v[()]} if hasattr(v, 'shape') else {})); numpy.savez('data.npz', **a)"`
	netCDFAdvice = `this is a NetCDF-3 file; convert it with: python -c "import numpy, scipy.io; ` +
		`f = scipy.io.netcdf_file('FILE', mmap=False, maskandscale=True); ` +
		`numpy.savez('data.npz', **{n: numpy.ma.filled(v[...].astype(float), numpy.nan) for n, v in f.variables.items() if v.typecode() != 'c'})"`
	hdf5Signature = "\x89HDF\r\n\x1a\n"
)

// foreignFormats are those that people try and we do not read.
var foreignFormats = []struct {
	offset            int
	signature, advice string
}{
	{0, "MATLAB 7.3", "this is a MAT v7.3 file, which is HDF5; in MATLAB, run: s = load('FILE'); save('data.mat', '-struct', 's', '-v7')"},
	{0, hdf5Signature, hdf5Advice},
	{512, hdf5Signature, hdf5Advice},
	{0, "CDF\x01", netCDFAdvice},
	{0, "CDF\x02", netCDFAdvice},
	{0, "\xd0\xcf\x11\xe0", spreadsheetAdvice},
	{0, "# Created by Octave", "this is Octave's text format; in Octave, run: load FILE; save -v7 data.mat"},
	{0, "PAR1\x15", `this is a Parquet file; convert it with: python -c "import pandas; pandas.read_parquet('FILE').to_csv('data.csv')"`},
	{4, "1AY&SY", "this file is compressed with bzip2; unpack it with: bunzip2 FILE"},
	{0, "\xfd7zXZ\x00", "this file is compressed with xz; unpack it with: unxz FILE"},
	{0, "\x28\xb5\x2f\xfd", "this file is compressed with Zstandard; unpack it with: unzstd FILE"},
	{0, "\x1f\x8b", "this file is gzipped twice; unpack it once with: gunzip FILE"},
	{0, "version https://git-lfs", "this is a Git LFS pointer, not the data; fetch the data with: git lfs pull"},
}

// binaryFormat picks the decoder for a file that starts with head. It is nil for text.
func binaryFormat(head []byte) (func(*File, []byte) error, error) {
	has := func(offset int, signature string) bool {
		return len(head) >= offset && bytes.HasPrefix(head[offset:], []byte(signature))
	}
	for _, format := range foreignFormats {
		if has(format.offset, format.signature) {
			return nil, errors.New(format.advice)
		}
	}
	switch {
	case has(0, npySignature):
		return (*File).readNPY, nil
	case has(0, "PK\x03\x04"), has(0, "PK\x05\x06"):
		return (*File).readNPZ, nil
	case has(124, "\x00\x01IM"), has(124, "\x01\x00MI"):
		return (*File).readMAT, nil
	case has(0, "\xff\xfe"), has(0, "\xfe\xff"), bytes.IndexByte(head, 0) < 0:
		return nil, nil
	}
	return nil, errors.New("this is not delimited text (UTF-8, or UTF-16 with a byte-order mark), NPY, NPZ or MAT v5; save it as one of those (in MATLAB, with -v7)")
}

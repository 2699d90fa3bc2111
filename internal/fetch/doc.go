// Package fetch finds a data file that is named by address and SHA-256 digest: in a folder that the
// user gives, else in the user's cache, else by downloading it once.
//
// No path is returned whose content has not just been checked against the digest. The cache is
// the folder in JETPINN_CACHE, or else jetpinn under [os.UserCacheDir]; it can be deleted at any time.
package fetch

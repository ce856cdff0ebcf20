/* The nRF51822 of a micro:bit. The last 8 KiB of its flash are left for checkpoints. */
MEMORY {
  FLASH : ORIGIN = 0x00000000, LENGTH = 248K
  RAM   : ORIGIN = 0x20000000, LENGTH = 16K
}

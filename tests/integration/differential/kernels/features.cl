// Each work-item writes up to 32 words, which must be the same from a pack as from source.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

// Not static, as in many programs.
inline size_t item(void) {
  size_t position = 0;
  for (int d = 2; d >= 0; --d) position = position * get_global_size(d) + get_global_id(d) - get_global_offset(d);
  return position;
}

// A macro, since PoCL 7.1 cannot compile these calls with a dimension that varies.
#define DIMENSION(d)                                                                                      \
  (uint8)(get_global_id(d), get_global_size(d), get_global_offset(d), get_local_id(d), get_local_size(d), \
          get_group_id(d), get_num_groups(d), get_work_dim())

__kernel void work_items(__global uint* out, __global const uint* in) {
  vstore8(DIMENSION(0), 4 * item(), out);
  vstore8(DIMENSION(1), 4 * item() + 1, out);
  vstore8(DIMENSION(2), 4 * item() + 2, out);
}

__kernel void any_group(__global uint* out, __global const uint* in) {
  out[32 * item()] = in[item()] + get_global_id(0);
}

__kernel __attribute__((reqd_work_group_size(8, 4, 1))) void fixed_group(__global uint* out, __global const uint* in) {
  __local uint tile[4][8];
  tile[get_local_id(1)][get_local_id(0)] = in[item()];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[32 * item() + 1] = tile[3 - get_local_id(1)][7 - get_local_id(0)];
  any_group(out, in);
}

__kernel void local_arguments(__global uint* out, __global const uint* in, __local uchar* bytes,
                              __local uint4* vectors) {
  __local uint copied[64];
  const size_t own = get_local_id(0), mirror = get_local_size(0) - 1 - own;
  event_t copy = async_work_group_copy(copied, in, 64, 0);
  bytes[own] = in[item()];
  vectors[own] = vload4(item(), in);
  wait_group_events(1, &copy);
  barrier(CLK_LOCAL_MEM_FENCE);
  vstore8((uint8)(vectors[mirror], bytes[mirror], copied[mirror], 0, 0), 4 * item(), out);
}

__constant uint primes[] = {2, 3, 5, 7, 11, 13, 17, 19};

__kernel void constant_arguments(__global uint* out, __global const uint* in, __constant uint* first,
                                 __constant uint4* second) {
  __constant uint* either = in[item()] & 1 ? first : primes;
  vstore8((uint8)(second[item() % 5], first[item()], primes[item() % 8], either[item() % 8], 0), 4 * item(), out);
}

typedef struct {
  char tag;
  long wide;
  short list[5];
  float4 vector;
} Mixed;

__kernel void values(__global uint* out, __global const uint* in, char c, Mixed given, short s, float3 three,
                     uchar4 bytes, long l, int16 many) {
  Mixed mixed = given;  // PoCL shares the argument itself among a group's work-items
  mixed.list[item() % 5] += s;
  out += 32 * item();
  vstore8((uint8)(c, mixed.tag, as_uint2(mixed.wide), mixed.list[in[item()] % 5], s, as_uint2(l)), 0, out);
  vstore8((uint8)(as_uint4(mixed.vector), as_uint3(three), as_uint(bytes)), 1, out);
  vstore16(as_uint16(many), 1, out);
}

__kernel void atomics(__global uint* out, __global const uint* in) {
  __local uint group_sum;
  const uint value = in[item()];
  if (get_local_id(0) == 0) group_sum = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&group_sum, value);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_xor(out, group_sum + value);
  atomic_max(out + 1, value);
  atomic_min((__global int*)out + 2, (int)value);
  atomic_inc(out + 3);
  atom_add((__global ulong*)out + 2, (ulong)value << 8);
  atomic_xchg(out + 8 + item(), value);
  for (uint seen = 0, old; (old = atomic_cmpxchg(out + 6, seen, seen + value)) != seen;) seen = old;
}

__kernel void integers(__global uint* out, __global const uint* in) {
  const uint4 u = vload4(item(), in);
  const int4 i = as_int4(u);
  out += 32 * item();
  vstore8((uint8)(clz(u.x >> u.y), popcount(u.x), mul_hi(i.x, i.y), add_sat(i.x, i.y), sub_sat(u.x, u.y),
                  rotate(u.x, u.y), hadd(i.x, i.y), abs_diff(i.x, i.y)),
          0, out);
  vstore8((uint8)(as_uint2(mul_hi(as_long(i.lo), as_long(i.hi))), mad24(i.x >> 9, i.y >> 24, 5),
                  mad_sat(i.x >> 16, i.y >> 14, i.z), select(shuffle(u, u.wzyx), bitselect(u, u.yzwx, u.zwxy), i)),
          1, out);
  const float f = i.x / 65536 * 0x1p-3f;
  vstore8((uint8)(convert_int_rte(f), convert_int_rtn(f), convert_uchar_sat(f), convert_short_sat(i.x >> 14),
                  as_uint(convert_float_rtz(i.x)), as_uint(convert_float_rtp(u.x)), as_uint(clamp(f, -9.0f, 99.0f)),
                  as_uint(vload_half(0, (__global const half*)(in + item())) > 1)),
          2, out);
  vstore_half4_rte((float4)(f, f * 0x1p-30f, f * 64, 1), 0, (__global half*)(out + 24));
  vstore_half_rtz(f, 0, (__global half*)(out + 26));
}

// Blurs a grey image of one byte a pixel, with a kernel that is inside the program:
//   filter WIDTH HEIGHT < in.gray > out.gray
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <filters.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: filter WIDTH HEIGHT < in.gray > out.gray");
  const cl_int width = std::stoi(argv[1]), height = std::stoi(argv[2]);
  std::string pixels(std::istreambuf_iterator<char>(std::cin), {});
  if (width < 1 || height < 1 || pixels.size() != size_t(width) * height) {
    throw std::invalid_argument("the input is not WIDTH times HEIGHT bytes");
  }

  const cl::Context context = cl::Context::getDefault();
  const cl::CommandQueue queue = cl::CommandQueue::getDefault();
  const cl::Buffer in(context, CL_MEM_COPY_HOST_PTR, pixels.size(), pixels.data());
  const cl::Buffer out(context, CL_MEM_WRITE_ONLY, pixels.size());

  const kiln::Library library = filters::open(context(), cl::Device::getDefault()());
  const filters::BlurKernels kernels(library.get());
  kernels.blur({queue()}, {2, {size_t(width), size_t(height)}}, in(), out(), width, height);

  queue.enqueueReadBuffer(out, CL_TRUE, 0, pixels.size(), pixels.data());
  std::cout << pixels;
} catch (const std::exception& failure) {
  std::cerr << "filter: " << failure.what() << '\n';
  return 1;
}

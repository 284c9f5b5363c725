* The primates of approximate.ctl, under autocorrelated rates, conditional priors across loci and the exact likelihood.

        seed = 1
     seqfile = primates.phy
    treefile = primates.tree
    mcmcfile = mcmc.txt
     outfile = out.txt
       ndata = 2
     usedata = 1
       clock = 3
       model = 3          * F84
       alpha = 0.5
       ncatG = 4
     BDparas = 2 1 0.5
 kappa_gamma = 6 1
 alpha_gamma = 1 1
 rgene_gamma = 2 2 2 1    * the last 1 asks for the conditional priors
sigma2_gamma = 2 10 2
       print = 1
      burnin = 400
    sampfreq = 4
     nsample = 1500

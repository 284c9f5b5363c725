<?xml version="1.0" encoding="UTF-8"?>
<!-- Variable sites only: counts of constant sites, a stepwise skyline and a gamma relaxed clock. -->
<!--
  An alignment of SNPs alone would overstate the rate. The counts of constant sites restore the likelihood of the
  whole gene.

  The data are the first 600 sites of the envelope gene of 12 dengue-4 viruses, sampled from 1956 to 1994. Only the 72
  sites that vary are listed. Source: Lanciotti, Gubler and Trent (1997), Molecular evolution and phylogeny of
  dengue-4 viruses, Journal of General Virology 78:2279, as aligned in BEAST's example data.
-->
<beast version="1.10.4">

  <taxa id="taxa">
    <taxon id="D4Brazi82"><date value="1982" direction="forwards" units="years"/></taxon>
    <taxon id="D4ElSal94"><date value="1994" direction="forwards" units="years"/></taxon>
    <taxon id="D4Indon76"><date value="1976" direction="forwards" units="years"/></taxon>
    <taxon id="D4Indon77"><date value="1977" direction="forwards" units="years"/></taxon>
    <taxon id="D4Mexico84"><date value="1984" direction="forwards" units="years"/></taxon>
    <taxon id="D4Philip56"><date value="1956" direction="forwards" units="years"/></taxon>
    <taxon id="D4Philip64"><date value="1964" direction="forwards" units="years"/></taxon>
    <taxon id="D4Philip84"><date value="1984" direction="forwards" units="years"/></taxon>
    <taxon id="D4SLanka78"><date value="1978" direction="forwards" units="years"/></taxon>
    <taxon id="D4Tahiti79"><date value="1979" direction="forwards" units="years"/></taxon>
    <taxon id="D4Thai63"><date value="1963" direction="forwards" units="years"/></taxon>
    <taxon id="D4Thai84"><date value="1984" direction="forwards" units="years"/></taxon>
  </taxa>

  <alignment id="alignment" dataType="nucleotide">
    <sequence>
      <taxon idref="D4Brazi82"/>
      AAAAGCCGCGCGTCCCTATATGTATGGCTTCTTGTATTGATGCACGATCACCTTTTTCGCGCCAACCGTCTA
    </sequence>
    <sequence>
      <taxon idref="D4ElSal94"/>
      AAAAGCCGCACGTTCTTATATGTATGGCTTGTTGCATTGATGCACGATTACCTTTCTCGCGCCAACCATTTA
    </sequence>
    <sequence>
      <taxon idref="D4Indon76"/>
      AAAAGTCGCGCGTCCTTACATGTATAACTTCTTGTATTGATGCACGATCACCTTTCTCGCGCCAACCGTCTA
    </sequence>
    <sequence>
      <taxon idref="D4Indon77"/>
      AAAAGTCGCGCGTCCTTACATGTATAACTTCTTGTATTGATGCACAATCACCCTTCTCGCGCCAACCGTCTA
    </sequence>
    <sequence>
      <taxon idref="D4Mexico84"/>
      AAAAGCCACGCGTCCTCATATGTATGGCTTCTTGTATTGATGCACGATCACCTTTTTCGCGCCAACCGTCTA
    </sequence>
    <sequence>
      <taxon idref="D4Philip56"/>
      GGGAGTTGTGCGTCTCTGCATATATCATCTCTTGCGTCGATGCACAATCACTCTGCCCATATTAACCGCTTA
    </sequence>
    <sequence>
      <taxon idref="D4Philip64"/>
      GGGAGTTGTGCGTCTCTGCATATATCATCTCTTGTGTCGATGCACGATCATCCTGCCCATATTAACCGCTTA
    </sequence>
    <sequence>
      <taxon idref="D4Philip84"/>
      AGGAGCTATGCATCTCTGCACATATCATTTCTTGTGCCAATGCATGATCACCCTGCCTATATTAATCGCCTA
    </sequence>
    <sequence>
      <taxon idref="D4SLanka78"/>
      GGGAGTCGTGCATCTCTCCATGCGTCGTCCCTCGCGTCGACACGCGATCACCCCGCCCATACTGACCGCTTG
    </sequence>
    <sequence>
      <taxon idref="D4Tahiti79"/>
      AAAAGTCGCGCGTCCTTATATGTATGGCTTCTTGTATTGATGCACGATCACCTTTCTCGCGCCAACCGTCCA
    </sequence>
    <sequence>
      <taxon idref="D4Thai63"/>
      AGGGGTCGTGTATCTCTGCGTGTATCATCTCTTACATCGACGTGCGGCCACTCTGCTCACATTAGCCGCTTG
    </sequence>
    <sequence>
      <taxon idref="D4Thai84"/>
      AAGAATCGTGCGCCTCTCCATGTACCATCCCCTGTGTCGGCACACGATCTTCCCGCCCATACTAATTGCTTA
    </sequence>
  </alignment>
  <mergePatterns id="patterns">
    <patterns from="1" strip="false"><alignment idref="alignment"/></patterns>
    <!-- How many sites are all A, all C, all G and all T. -->
    <constantPatterns>
      <alignment idref="alignment"/>
      <counts><parameter value="176 93 152 107"/></counts>
    </constantPatterns>
  </mergePatterns>

  <!-- This population only makes the starting tree. -->
  <constantSize id="initial" units="years">
    <populationSize><parameter id="initial.popSize" value="30.0" lower="0.0"/></populationSize>
  </constantSize>
  <coalescentSimulator id="startingTree">
    <taxa idref="taxa"/>
    <constantSize idref="initial"/>
  </coalescentSimulator>
  <treeModel id="tree">
    <coalescentTree idref="startingTree"/>
    <rootHeight><parameter id="rootHeight"/></rootHeight>
    <nodeHeights internalNodes="true"><parameter id="heightsBelowRoot"/></nodeHeights>
    <nodeHeights internalNodes="true" rootNode="true"><parameter id="allHeights"/></nodeHeights>
  </treeModel>
  <treeLengthStatistic id="treeLength"><treeModel idref="tree"/></treeLengthStatistic>

  <!-- The coalescences fall into three groups, and the size is constant within each. -->
  <generalizedSkyLineLikelihood id="skyline" linear="false">
    <populationSizes><parameter id="popSize" dimension="3" value="30.0" lower="0.0"/></populationSizes>
    <groupSizes><parameter id="groupSize" dimension="3"/></groupSizes>
    <populationTree><treeModel idref="tree"/></populationTree>
  </generalizedSkyLineLikelihood>
  <exponentialMarkovLikelihood id="smoothing" jeffreys="true">
    <chainParameter><parameter idref="popSize"/></chainParameter>
  </exponentialMarkovLikelihood>

  <discretizedBranchRates id="clock">
    <treeModel idref="tree"/>
    <distribution>
      <gammaDistributionModel>
        <mean><parameter id="ucgd.mean" value="0.001" lower="0.0"/></mean>
        <shape><parameter id="ucgd.shape" value="5.0" lower="0.0"/></shape>
      </gammaDistributionModel>
    </distribution>
    <rateCategories><parameter id="rateCategories"/></rateCategories>
  </discretizedBranchRates>
  <rateStatistic id="meanRate" name="meanRate" mode="mean" internal="true" external="true">
    <treeModel idref="tree"/>
    <discretizedBranchRates idref="clock"/>
  </rateStatistic>

  <HKYModel id="hky">
    <frequencies>
      <frequencyModel dataType="nucleotide">
        <frequencies><parameter id="frequencies" value="0.31 0.21 0.27 0.21"/></frequencies>
      </frequencyModel>
    </frequencies>
    <kappa><parameter id="kappa" value="10.0" lower="0.0"/></kappa>
  </HKYModel>
  <siteModel id="sites">
    <substitutionModel><HKYModel idref="hky"/></substitutionModel>
  </siteModel>

  <treeDataLikelihood id="treeLikelihood" useAmbiguities="false">
    <partition>
      <patterns idref="patterns"/>
      <siteModel idref="sites"/>
    </partition>
    <treeModel idref="tree"/>
    <discretizedBranchRates idref="clock"/>
  </treeDataLikelihood>

  <operators id="operators">
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="kappa"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="ucgd.mean"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="ucgd.shape"/></scaleOperator>
    <swapOperator size="1" weight="4" autoOptimize="false"><parameter idref="rateCategories"/></swapOperator>
    <uniformIntegerOperator weight="12"><parameter idref="rateCategories"/></uniformIntegerOperator>
    <scaleOperator scaleFactor="0.75" weight="12"><parameter idref="popSize"/></scaleOperator>
    <deltaExchange delta="1" integer="true" weight="6" autoOptimize="false"><parameter idref="groupSize"/></deltaExchange>
    <upDownOperator scaleFactor="0.9" weight="8">
      <up><parameter idref="allHeights"/></up>
      <down><parameter idref="ucgd.mean"/></down>
    </upDownOperator>
    <scaleOperator scaleFactor="0.75" weight="4"><parameter idref="rootHeight"/></scaleOperator>
    <uniformOperator weight="15"><parameter idref="heightsBelowRoot"/></uniformOperator>
    <subtreeLeap size="3.0" weight="20"><treeModel idref="tree"/></subtreeLeap>
  </operators>

  <mcmc id="mcmc" chainLength="300000" autoOptimize="true" operatorAnalysis="dengue-skyline.ops">
    <joint id="joint">
      <prior id="prior">
        <logNormalPrior mu="2.0" sigma="1.0" offset="0.0"><parameter idref="kappa"/></logNormalPrior>
        <logNormalPrior mu="-7.0" sigma="0.3" offset="0.0"><parameter idref="ucgd.mean"/></logNormalPrior>
        <logNormalPrior mu="2.0" sigma="0.5" offset="0.0"><parameter idref="ucgd.shape"/></logNormalPrior>
        <logNormalPrior mu="3.5" sigma="1.0" offset="0.0"><parameter idref="popSize"/></logNormalPrior>
        <generalizedSkyLineLikelihood idref="skyline"/>
        <exponentialMarkovLikelihood idref="smoothing"/>
        <discretizedBranchRates idref="clock"/>
      </prior>
      <likelihood id="likelihood"><treeDataLikelihood idref="treeLikelihood"/></likelihood>
    </joint>
    <operators idref="operators"/>

    <log id="screenLog" logEvery="30000">
      <column label="Joint" dp="4" width="12"><joint idref="joint"/></column>
      <column label="rootHeight" sf="6" width="12"><parameter idref="rootHeight"/></column>
    </log>

    <log id="fileLog" logEvery="200" fileName="dengue-skyline.log">
      <joint idref="joint"/>
      <prior idref="prior"/>
      <likelihood idref="likelihood"/>
      <parameter idref="rootHeight"/>
      <treeLengthStatistic idref="treeLength"/>
      <parameter idref="popSize"/>
      <parameter idref="groupSize"/>
      <parameter idref="ucgd.mean"/>
      <parameter idref="ucgd.shape"/>
      <rateStatistic idref="meanRate"/>
      <parameter idref="kappa"/>
      <generalizedSkyLineLikelihood idref="skyline"/>
    </log>

    <logTree id="treeLog" logEvery="200" nexusFormat="true" fileName="dengue-skyline.trees" sortTranslationTable="true">
      <treeModel idref="tree"/>
      <trait name="rate" tag="rate"><discretizedBranchRates idref="clock"/></trait>
      <joint idref="joint"/>
    </logTree>
  </mcmc>
</beast>
